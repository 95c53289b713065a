package gradus.report;

import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import gradus.core.BadInputException;
import gradus.platform.FileErrors;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;

/** Opens a results.json of this or any earlier release, in any Unicode encoding. */
public final class ResultsReader {
    /** Raise it only with a migration: stored results must open in every later release. New keys need no raise. */
    public static final int SCHEMA = 1;

    /** Thousands of results with all their samples. */
    private static final long MOST_BYTES = 256L << 20;

    private static final String CURE = " Give the results.json that 'gradus bench --out DIR' writes.";

    private static final JsonMapper MAPPER = JsonMapper.builder()
            .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
            .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
            .build();

    private ResultsReader() {}

    static Fields read(Path file) {
        JsonNode root = parse(file);
        if (root.has("error") && root.has("exitCode")) {
            throw new BadInputException(file + " holds the error of a run that stopped, and no results." + CURE);
        }
        JsonNode schema = root.path("schema");
        if (schema.isNumber() && schema.asDouble() > SCHEMA) {
            throw new BadInputException(file + " has schema " + schema + ", but this Gradus reads only up to " + SCHEMA
                    + ". Open it with the newer Gradus that wrote it.");
        }
        if (!schema.isNumber() || schema.asDouble() != SCHEMA || !root.has("results")) {
            throw new BadInputException(file + " is not a Gradus results file." + CURE);
        }
        return new Fields(root, file.toString(), "");
    }

    private static JsonNode parse(Path file) {
        FileErrors.requireFile(file);
        try (InputStream bytes = Files.newInputStream(file)) {
            if (Files.size(file) > MOST_BYTES) {
                throw new BadInputException(file + " is too large to be a Gradus results file." + CURE);
            }
            return MAPPER.readTree(bytes);
        } catch (JsonProcessingException e) {
            JsonLocation at = e.getLocation();
            String place = at == null ? "" : " (line " + at.getLineNr() + ", column " + at.getColumnNr() + ")";
            throw new BadInputException(file + " is not JSON, or is damaged or cut short" + place + "." + CURE, e);
        } catch (IOException e) {
            throw FileErrors.unreadable(file, e);
        }
    }
}
