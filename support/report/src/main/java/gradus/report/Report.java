package gradus.report;

import static gradus.core.Workload.EP;
import static gradus.core.Workload.MATMUL;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.json.JsonMapper;
import com.samskivert.mustache.Mustache;
import gradus.platform.AtomicFile;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;

/** The page for one or more results files: one HTML file, with its scripts and its data inside. */
public final class Report {
    private static final String ECHARTS = "/META-INF/resources/webjars/echarts/5.3.1/dist/echarts.min.js";

    /** In the order in which they use each other. */
    private static final List<String> SCRIPTS =
            List.of("theme", "axes", "bars", "lines", "stacks", "load", "export", "table", "page");

    /**
     * A variant's speed in one run over that in the reference run. The components are JSON keys.
     *
     * @param verdict "faster", "slower" or "within noise"
     */
    public record Difference(
            String workload,
            String problem,
            String variant,
            String run,
            String workers,
            String referenceRun,
            String referenceWorkers,
            double speedup,
            String verdict) {}

    record Section(String id, String title, List<Figure> figures) {}

    /** What the scripts are given. */
    record Page(List<RunCard> runs, List<Section> sections) {}

    private final Page page;
    private final List<Difference> differences;

    private Report(List<Run> runs) {
        RunComparison comparison = new RunComparison(runs);
        List<Section> sections = new ArrayList<>();
        if (runs.size() > 1) {
            sections.add(new Section("compare", "Comparison", List.of(comparison.figure())));
        }
        sections.add(new Section(
                "matmul",
                "Matrix product",
                List.of(
                        Ladder.of(MATMUL, runs),
                        Sweeps.bySize(MATMUL, runs),
                        ScalingCharts.strong(runs),
                        ScalingCharts.weak(runs),
                        LimitCharts.roofline(runs),
                        PhaseCharts.of(runs),
                        Sweeps.crossover(runs),
                        LimitCharts.accuracy(runs),
                        ResultTables.of(MATMUL, runs))));
        sections.add(new Section(
                "ep",
                "Dispatch and combine",
                List.of(
                        Ladder.of(EP, runs),
                        EpSteps.bandwidth(runs),
                        EpSteps.latency(runs),
                        Sweeps.bySize(EP, runs),
                        Sweeps.byMultiprocessors(runs),
                        EpTraffic.load(runs),
                        EpTraffic.links(runs),
                        ResultTables.of(EP, runs))));
        page = new Page(runs.stream().map(RunCard::of).toList(), sections);
        differences = comparison.differences();
    }

    /** Refuses a file that is not whole, or not ours. */
    public static Report of(List<Path> files) {
        return new Report(IntStream.range(0, files.size())
                .mapToObj(
                        i -> Run.of(files.size() == 1 ? "" : label(i, files.get(i)), ResultsReader.read(files.get(i))))
                .toList());
    }

    public List<Difference> differences() {
        return differences;
    }

    public void write(Path file) {
        AtomicFile.write(file, temporary -> Files.writeString(temporary, html()));
    }

    Page page() {
        return page;
    }

    /** A number, then the file's name; or its folder's, if the file has the name that they all get. */
    private static String label(int index, Path file) {
        Path whole = file.toAbsolutePath().normalize();
        int names = whole.getNameCount();
        Path name = whole.getName(names > 1 && whole.endsWith("results.json") ? names - 2 : names - 1);
        return "(" + (index + 1) + ") " + Fields.printable(name.toString().replaceFirst("\\.json$", ""));
    }

    private String html() throws IOException {
        StringBuilder scripts = new StringBuilder();
        for (String script : SCRIPTS) {
            scripts.append(resource(script + ".js"));
        }
        // No text from a file can then end the script element that holds it.
        String data = new JsonMapper().writeValueAsString(page).replace("<", "\\u003c");
        return Mustache.compiler()
                .escapeHTML(false)
                .compile(resource("page.html"))
                .execute(Map.of(
                        "style", resource("page.css"), "data", data, "echarts", resource(ECHARTS), "scripts", scripts));
    }

    private static String resource(String name) throws IOException {
        try (InputStream bytes = Objects.requireNonNull(Report.class.getResourceAsStream(name), name)) {
            return new String(bytes.readAllBytes(), UTF_8);
        }
    }
}
