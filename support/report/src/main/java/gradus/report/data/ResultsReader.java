package gradus.report.data;

import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.BooleanNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import gradus.core.BadInputException;
import gradus.core.Tier;
import gradus.core.Variant.Role;
import gradus.harness.bench.Workload;
import gradus.harness.results.Coursework;
import gradus.harness.results.Measurement;
import gradus.harness.results.Problem;
import gradus.harness.results.Statistics;
import gradus.harness.results.Status;
import gradus.harness.results.VariantFacts;
import gradus.platform.FileErrors;
import gradus.report.text.Json;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Opens a results.json of this or any earlier release, in any Unicode encoding. */
public final class ResultsReader {

    /** Thousands of results with all their samples. */
    private static final long MOST_BYTES = 256L << 20;

    private static final String CURE = " Give the results.json that 'gradus bench --out DIR' writes.";

    private static final JsonMapper MAPPER = JsonMapper.builder()
            .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
            .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
            .build();

    private ResultsReader() {}

    /** Refuses a file that is not whole, or not ours. */
    public static Results read(Path file) {
        JsonNode root = parse(file);
        if (root.has("error") && root.has("exitCode")) {
            throw new BadInputException(file + " holds the error of a run that stopped, and no results." + CURE);
        }
        JsonNode schema = root.path("schema");
        if (schema.isNumber() && schema.asDouble() > Results.SCHEMA) {
            throw new BadInputException(file + " has schema " + schema + ", but this Gradus reads only up to "
                    + Results.SCHEMA + ". Open it with the newer Gradus that wrote it.");
        }
        if (!schema.isNumber() || schema.asDouble() != Results.SCHEMA || !root.has("results")) {
            throw new BadInputException(file + " is not a Gradus results file." + CURE);
        }
        ((ObjectNode) root).putIfAbsent("complete", BooleanNode.TRUE); // The first files were written only at the end.
        List<VariantFacts> ladder = new ArrayList<>();
        Fields fields = new Fields(
                root,
                file.toString(),
                "",
                Map.of(
                        VariantFacts.class,
                        result -> facts(result, ladder),
                        Problem.class,
                        result -> result.as(workload(result).problem()),
                        Measurement.class,
                        ResultsReader::measurement,
                        Measurement.Details.class,
                        ResultsReader::details));
        fields.get("variants").elements().forEach(variant -> ladder.add(variant.as(VariantFacts.class)));
        List<VariantFacts> listed = List.copyOf(ladder);
        // The first files do not list their variants, and get the places of those that are installed.
        Workload.ALL.forEach(workload -> workload.variants().forEach(variant -> ladder.add(VariantFacts.of(variant))));
        List<VariantFacts> used = Stream.of("results", "baselines")
                .flatMap(list -> fields.get(list).elements().stream())
                .map(result -> facts(result, ladder))
                .toList();
        ladder.removeIf(facts -> !used.contains(facts) && !listed.contains(facts));
        ((ObjectNode) root).set("variants", Json.tree(new LinkedHashSet<>(ladder)));
        return fields.as(Results.class);
    }

    private static Workload.Facts workload(Fields result) {
        String id = result.get("workload").oneOf(Results.workloads());
        return id.equals(Coursework.WORKLOAD)
                ? new Workload.Facts(id, "", 0, Coursework.class, null)
                : Workload.named(id).facts();
    }

    private static Measurement.@Nullable Details details(Fields result) {
        Class<? extends Measurement.Details> type = workload(result).details();
        return type == null ? null : result.as(type);
    }

    /** A variant that is neither listed nor installed goes to the top of the ladder. */
    private static VariantFacts facts(Fields result, List<VariantFacts> ladder) {
        String workload = workload(result).id(), name = result.get("variant").as(String.class);
        return ladder.stream()
                .filter(known ->
                        known.workload().equals(workload) && known.name().equals(name))
                .findFirst()
                .orElseGet(() -> {
                    Tier likely = result.get("endToEndSeconds").isAbsent() ? Tier.MULTICORE : Tier.GPU;
                    ladder.add(new VariantFacts(workload, name, Role.RUNG, likely, false));
                    return ladder.getLast();
                });
    }

    private static @Nullable Measurement measurement(Fields result) {
        if (result.get("status").as(Status.class) != Status.OK) {
            return null;
        }
        ObjectNode keys = (ObjectNode) result.node();
        keys.putIfAbsent("threadsPerRank", keys.get("threads"));
        if (!keys.has("medianSeconds")) { // Gradus 0.1.0 stored a layer's rounds without their median.
            List<Double> samples = result.get("samples").times();
            keys.put("medianSeconds", Statistics.median(samples))
                    .set("intervalSeconds", Json.tree(Statistics.medianInterval(samples)));
        }
        keys.forEachEntry((key, _) -> {
            if (key.equals("intervalSeconds") || key.endsWith("IntervalSeconds")) {
                Fields median = result.get(key.replace("interval", "median").replace("Interval", ""));
                List<Double> ends = result.get(key).times();
                boolean around = ends.size() == 2
                        && ends.getFirst() <= median.number(true)
                        && median.number(true) <= ends.getLast();
                result.get(key).require(around, "either side of " + median.path());
            }
        });
        return result.as(Measurement.class);
    }

    private static JsonNode parse(Path file) {
        try {
            return MAPPER.readTree(
                    FileErrors.readAtMost(file, MOST_BYTES, "is too large to be a Gradus results file." + CURE));
        } catch (JsonProcessingException e) {
            JsonLocation at = e.getLocation();
            String place = at == null ? "" : " (line " + at.getLineNr() + ", column " + at.getColumnNr() + ")";
            throw new BadInputException(file + " is not JSON, or is damaged or cut short" + place + "." + CURE, e);
        } catch (IOException e) {
            throw FileErrors.unreadable(file, e);
        }
    }
}
