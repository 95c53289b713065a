package gradus.report;

import gradus.report.text.Figures;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What the page says of where a run's figures come from.
 *
 * @param command null in a file from before it was recorded
 */
record RunCard(
        String label,
        String hardware,
        boolean complete,
        Map<String, String> facts,
        @Nullable String command) {

    static RunCard of(Run run) {
        Fields json = run.json(), machine = json.get("machine");
        Map<String, String> facts = new LinkedHashMap<>();
        facts.put(
                "Run",
                json.get("date").text() + ", Gradus " + json.get("gradus").text() + ", seed "
                        + json.get("seed").text());
        facts.put(
                "System",
                machine.get("os").text() + ", "
                        + Figures.gigabytes((long) machine.get("memoryBytes").number()) + " of memory");
        facts.put(
                "Java",
                Stream.concat(Stream.of(machine.get("java")), machine.list("jvmFlags").stream())
                        .map(Fields::text)
                        .collect(Collectors.joining(" ")));
        List<Roof> roofs = Roof.of(run);
        if (!roofs.isEmpty()) {
            facts.put("Peak", roofs.stream().map(Roof::toString).collect(Collectors.joining("; ")));
        }
        return new RunCard(
                run.label(),
                run.hardware(),
                run.complete(),
                facts,
                json.find("command").map(Fields::text).orElse(null));
    }
}
