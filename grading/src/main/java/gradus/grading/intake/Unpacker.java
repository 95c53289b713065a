package gradus.grading.intake;

import static java.nio.charset.StandardCharsets.UTF_8;

import gradus.grading.intake.Item.Kind;
import gradus.grading.intake.Submission.Content;
import gradus.platform.FileErrors;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.compress.utils.SeekableInMemoryByteChannel;
import org.apache.commons.io.FilenameUtils;

/** Reads one student's source files and written answers, out of nested archives if need be. Nothing else is decompressed. */
final class Unpacker {
    static final int MAX_SOURCE_BYTES = 2 * Allowance.MEGABYTE;
    private static final int MAX_ANSWER_BYTES = 10 * Allowance.MEGABYTE;
    private static final int MAX_NESTING = 3;
    private static final int MAX_PATH = 800;
    private static final int MAX_NAME = 255;
    private static final Pattern ODD = Pattern.compile("[^\\w-]");

    private final Deliverables main;
    private final Allowance allowance = Allowance.forStudent();
    private final List<String> remarks;
    private final SortedMap<String, byte[]> answers = new TreeMap<>();

    private Unpacker(Deliverables main, List<String> remarks) {
        this.main = main;
        this.remarks = new ArrayList<>(remarks);
    }

    static Submission read(RawSubmission work, String origin, Deliverables main, Starter starter) {
        Unpacker unpacker = new Unpacker(main, work.remarks());
        Content content;
        try {
            List<Item> items = unpacker.opened(work.items());
            for (String wanted : main.answers()) {
                unpacker.readAnswers(wanted, items);
            }
            SortedMap<String, byte[]> sources = unpacker.sources(items);
            unpacker.remarks.addAll(starter.lend(sources, main));
            content = new Submission.Sources(sources);
        } catch (Refusal refusal) {
            content = new Submission.Refused(String.valueOf(refusal.getMessage()));
        } catch (IOException e) {
            content = new Submission.Unreadable(String.valueOf(e.getMessage()));
        }
        return new Submission(
                work.student(), origin, content, unpacker.answers, List.copyOf(unpacker.remarks), work.handIn());
    }

    /** Archives are opened only until the main file shows, so that an old backup.zip beside it does no harm. */
    private List<Item> opened(List<Item> items) throws IOException {
        for (int depth = 0; ; depth++) {
            requireSound(items);
            if (items.stream().anyMatch(main::is) || items.stream().noneMatch(Item::isArchive)) {
                return items;
            }
            if (depth == MAX_NESTING) {
                throw new Refusal("Archives are nested more than " + MAX_NESTING + " deep. Hand in one plain zip.");
            }
            List<Item> next = new ArrayList<>();
            for (Item item : items) {
                next.addAll(item.isArchive() ? entries(item, allowance, main) : List.of(item));
            }
            items = next;
        }
    }

    /** What is in an archive, as if it were a folder. */
    static List<Item> entries(Item archive, Allowance allowance, Deliverables wanted) throws IOException {
        allowance.keep(archive.size());
        var bytes = new SeekableInMemoryByteChannel(archive.bytes().get());
        return Archives.list(archive.name(), bytes, allowance, wanted).stream()
                .map(entry -> entry.at(Stream.concat(archive.path().stream(), entry.path().stream())
                        .toList()))
                .toList();
    }

    private static void requireSound(List<Item> items) throws IOException {
        for (Item item : items) {
            if (item.kind() == Kind.UNREADABLE) {
                item.bytes().get();
            }
            if (item.path().contains("..")) {
                throw new Refusal("The archive's entry " + FileErrors.quote(item.name())
                        + " has a path that leads out of its folder. Make the archive from inside your project.");
            }
        }
    }

    /**
     * Every form is taken, since a PDF may lie beside the starter's untouched ANSWERS.md. Of several copies, as in a
     * build folder, it takes the last upload nearest the top.
     */
    private void readAnswers(String wanted, List<Item> items) throws IOException {
        boolean found = false;
        for (String name : Deliverables.formsOf(wanted)) {
            Item file = items.reversed().stream()
                    .filter(item -> item.kind() == Kind.FILE
                            && (item.name().equalsIgnoreCase(name)
                                    || item.plainName().equalsIgnoreCase(name)))
                    .min(Comparator.comparingInt(item -> item.path().size()))
                    .orElse(null);
            found |= file != null;
            if (file != null && (file.size() < 0 || file.size() > MAX_ANSWER_BYTES)) {
                remarks.add(name + " is over " + MAX_ANSWER_BYTES / Allowance.MEGABYTE + " MB, and was not collected.");
            } else if (file != null) {
                answers.put(name, file.bytes().get());
            }
        }
        if (!found) {
            remarks.add("There is no " + wanted + ".");
        }
    }

    private SortedMap<String, byte[]> sources(List<Item> items) throws IOException {
        items.stream()
                .filter(item -> item.kind() == Kind.SPECIAL)
                .findFirst()
                .ifPresent(link -> remarks.add(
                        FileErrors.quote(link.name()) + " is a link or a device, and such files are not read."));
        SortedMap<String, byte[]> files = new TreeMap<>();
        long room = MAX_SOURCE_BYTES;
        for (Item source : items.stream().filter(Item::isSource).toList()) {
            if (source.size() < 0 || source.size() > room) {
                throw new Refusal("With " + FileErrors.quote(source.name()) + " the source files come to more than "
                        + MAX_SOURCE_BYTES / Allowance.MEGABYTE + " MB. Hand in only your own sources.");
            }
            room -= source.size();
            files.put(safePath(source), source.bytes().get());
        }
        if (files.isEmpty()) {
            boolean compiled = items.stream().anyMatch(item -> item.name().endsWith(".class"));
            throw new Refusal("There is no source file" + (compiled ? ", only compiled classes" : "") + ". Hand in "
                    + String.join(", ", main.entries()) + ", alone or in a zip.");
        }
        if (items.stream().noneMatch(main::is)) {
            adoptMainFile(files);
        }
        return files;
    }

    /** A path that any file system takes, and in which no folder can have the name of a source file. */
    private static String safePath(Item source) throws Refusal {
        List<String> names = new ArrayList<>();
        for (String folder : source.path().subList(0, source.path().size() - 1)) {
            String plain = folder.replaceAll("[ .]", "_");
            names.add(ODD.matcher(plain).replaceAll(odd -> "u" + odd.group().codePointAt(0)));
        }
        names.add(source.plainName().replaceAll("[^\\p{L}\\p{M}\\p{N}_$.-]", "_"));
        String path = String.join("/", names);
        if (path.length() > MAX_PATH || names.stream().anyMatch(name -> name.getBytes(UTF_8).length > MAX_NAME)) {
            throw new Refusal("The path of " + FileErrors.quote(source.name()) + " is too long. Shorten it.");
        }
        return path;
    }

    private void adoptMainFile(SortedMap<String, byte[]> files) {
        Map<String, String> candidates = new HashMap<>();
        files.forEach((path, text) -> main.mayBe(path, text).ifPresent(entry -> candidates.put(path, entry)));
        if (candidates.size() == 1) {
            candidates.forEach((path, entry) -> files.put(FilenameUtils.getPath(path) + entry, files.remove(path)));
        }
    }
}
