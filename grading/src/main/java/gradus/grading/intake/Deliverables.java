package gradus.grading.intake;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import gradus.grading.assignment.Assignment;
import gradus.grading.assignment.RubricItem;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.io.FilenameUtils;

/**
 * The files that an assignment asks for.
 *
 * @param entries the source file with the entry of each part. Any of them shows where one student's work is
 * @param answers the files of written answers
 */
public record Deliverables(List<String> entries, List<String> answers) {
    /** Not HTML, since the staff open these from a page and a student's script would then run. */
    private static final List<String> DOCUMENTS = List.of(".md", ".txt", ".pdf", ".docx", ".doc", ".odt");

    public static Deliverables of(Assignment assignment) {
        return new Deliverables(
                assignment.eachPart().stream()
                        .map(Assignment::entryFile)
                        .distinct()
                        .toList(),
                assignment.rubric().stream()
                        .filter(RubricItem.Manual.class::isInstance)
                        .map(item -> ((RubricItem.Manual) item).file())
                        .distinct()
                        .toList());
    }

    /** Whether a file may hold written answers. A site may have put a prefix before its name. */
    boolean mayBeAnswers(String fileName) {
        String plain = FileNames.withoutCopyNumber(fileName).toLowerCase(Locale.ROOT);
        return answers.stream()
                .flatMap(file -> formsOf(file).stream())
                .anyMatch(form -> plain.endsWith(form.toLowerCase(Locale.ROOT)));
    }

    /** The names that a file of answers may come under: ANSWERS.md may be ANSWERS.pdf, or Notepad's ANSWERS.md.txt. */
    static List<String> formsOf(String answerFile) {
        String stem = FilenameUtils.removeExtension(answerFile);
        return Stream.concat(
                        Stream.of(answerFile, answerFile + ".txt"),
                        DOCUMENTS.stream().map(suffix -> stem + suffix))
                .distinct()
                .toList();
    }

    boolean is(Item item) {
        return item.isSource() && entries.contains(item.plainName());
    }

    /** The entry that a source of another name could be, as ada.java is if it declares the class. */
    Optional<String> mayBe(String fileName, byte[] text) {
        return entries.stream().filter(name -> mayBe(name, fileName, text)).findFirst();
    }

    private static boolean mayBe(String name, String fileName, byte[] text) {
        String stem = FileNames.withoutExtension(name);
        return fileName.endsWith(name.substring(stem.length()))
                && (!name.endsWith(".java")
                        || Pattern.compile("\\b(class|record)\\s+" + Pattern.quote(stem) + "\\b")
                                .matcher(new String(text, ISO_8859_1))
                                .find());
    }
}
