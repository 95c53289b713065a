package gradus.grading.intake;

import static org.apache.commons.lang3.StringUtils.firstNonBlank;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLFactory;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import com.fasterxml.jackson.dataformat.yaml.YAMLParser;
import gradus.core.BadInputException;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.LoaderOptions;

/** Who handed in which folder of a Gradescope export. */
record Roster(Map<String, Roster.Entry> entries) {
    static final String FILE = "submission_metadata.yml";

    /** As Ruby writes a time: "2026-03-01 09:00:00.000000000 -08:00". */
    private static final Pattern TIME =
            Pattern.compile("(\\d{4}-\\d\\d-\\d\\d)[ T](\\d\\d:\\d\\d:\\d\\d)[.\\d]* ?(Z|[-+]\\d\\d:\\d\\d)");

    /** The file also holds the output of every earlier submission, and so runs to tens of megabytes. */
    private static final int MAX_BYTES = 500 * Allowance.MEGABYTE;

    record Entry(
            @JsonProperty(":submitters") @Nullable List<Submitter> submitters,
            @JsonProperty(":created_at") @Nullable JsonNode createdAt) {}

    record Submitter(
            @JsonProperty(":name") @Nullable String name,
            @JsonProperty(":sid") @Nullable String sid,
            @JsonProperty(":email") @Nullable String email) {}

    static Optional<TopEntry> in(List<TopEntry> level) {
        return level.stream().filter(entry -> entry.name().equals(FILE)).findFirst();
    }

    static Roster read(Item file) throws IOException {
        if (file.size() > MAX_BYTES) {
            throw new BadInputException(
                    FILE + " is over " + MAX_BYTES / Allowance.MEGABYTE + " MB, too large to read.");
        }
        LoaderOptions options = new LoaderOptions();
        options.setCodePointLimit(MAX_BYTES);
        YAMLMapper yaml = new YAMLMapper(YAMLFactory.builder()
                .loaderOptions(options)
                .enable(YAMLParser.Feature.EMPTY_STRING_AS_NULL)
                .build());
        yaml.disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES);
        try {
            return new Roster(Objects.requireNonNullElse(
                    yaml.readValue(file.bytes().get(), new TypeReference<Map<String, Entry>>() {}), Map.of()));
        } catch (JsonProcessingException e) {
            String line =
                    e.getLocation() == null ? "" : " at line " + e.getLocation().getLineNr();
            throw new BadInputException(
                    FILE + " is damaged" + line + ", so the students cannot be named. Export the submissions again.",
                    e);
        }
    }

    /** Several for a group, and none for a folder that the file does not list. */
    List<Student> students(String folder) {
        Entry entry = entry(folder);
        List<Submitter> submitters = entry == null || entry.submitters() == null ? List.of() : entry.submitters();
        return submitters.stream()
                .filter(Objects::nonNull)
                .map(who -> new Student(
                        firstNonBlank(who.name(), who.email(), folder), firstNonBlank(who.sid(), who.email(), folder)))
                .toList();
    }

    /** When the folder was handed in, or nothing. */
    String time(String folder) {
        Entry entry = entry(folder);
        JsonNode created = entry == null ? null : entry.createdAt();
        Matcher time =
                TIME.matcher(created == null ? "" : (created.isObject() ? created.path("utc") : created).asText());
        return time.matches() ? time.replaceFirst("$1T$2$3") : "";
    }

    /** Some exports name a folder by the submission's number alone. */
    private @Nullable Entry entry(String folder) {
        return entries.getOrDefault(folder, entries.get("submission_" + folder));
    }
}
