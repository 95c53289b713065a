package gradus.report;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.samskivert.mustache.Mustache;
import gradus.core.Words;
import gradus.harness.bench.Workload;
import gradus.harness.results.Coursework;
import gradus.harness.results.Machine;
import gradus.report.chart.CourseworkView;
import gradus.report.chart.Figure;
import gradus.report.chart.RunComparison;
import gradus.report.chart.WorkloadView;
import gradus.report.data.Results;
import gradus.report.data.ResultsReader;
import gradus.report.data.Run;
import gradus.report.text.Figures;
import gradus.report.text.Footnotes;
import gradus.report.text.Json;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.function.Uncheck;
import org.jspecify.annotations.Nullable;

/** The page for one or more results files: one HTML file, with its scripts and its data inside. */
public record Report(Page page, List<RunComparison.Difference> differences) {
    private static final String ECHARTS = "/META-INF/resources/webjars/echarts/5.3.1/dist/echarts.min.js";

    /** In the order in which they use each other. */
    private static final List<String> SCRIPTS =
            List.of("theme", "axes", "bars", "lines", "stacks", "load", "export", "table", "page");

    record Section(String id, String title, List<Figure> figures) {}

    /** What the page says of where a run's figures come from. */
    record RunCard(
            String label,
            String hardware,
            boolean complete,
            @Nullable String busy,
            Map<String, String> facts,
            @Nullable String command) {}

    /** What the scripts are given. */
    record Page(List<RunCard> runs, List<Section> sections) {}

    public Report(List<Run> runs) {
        RunComparison comparison = new RunComparison(runs);
        List<Section> sections = new ArrayList<>();
        if (runs.size() > 1) {
            sections.add(new Section("compare", "Comparison", List.of(comparison.figure())));
        }
        List<Figure> coursework = figures(Coursework.WORKLOAD, runs).stream()
                .filter(figure -> !figure.panels().isEmpty())
                .toList();
        if (!coursework.isEmpty()) {
            sections.add(new Section(Coursework.WORKLOAD, CourseworkView.TITLE, coursework));
        }
        for (Workload workload : Workload.ALL) {
            // A student's page does not list all that bench could add to it.
            if (coursework.isEmpty()
                    || runs.stream().anyMatch(run -> !run.rows(workload.id()).isEmpty())) {
                sections.add(new Section(workload.id(), workload.facts().title(), figures(workload.id(), runs)));
            }
        }
        this(new Page(runs.stream().map(Report::card).toList(), sections), comparison.differences());
    }

    private static List<Figure> figures(String workload, List<Run> runs) {
        return WorkloadView.of(workload).charts().stream()
                .map(chart -> chart.draw(runs))
                .toList();
    }

    /** Refuses a file that is not whole, or not ours. */
    public static Report of(List<Path> files) {
        return new Report(IntStream.range(0, files.size())
                .mapToObj(
                        i -> Run.of(files.size() == 1 ? "" : label(i, files.get(i)), ResultsReader.read(files.get(i))))
                .toList());
    }

    private static RunCard card(Run run) {
        Results stored = run.stored();
        Machine machine = stored.machine();
        Map<String, String> facts = new LinkedHashMap<>();
        facts.put("Run", stored.date() + ", Gradus " + stored.gradus() + ", seed " + stored.seed());
        facts.put("System", machine.os() + ", " + Figures.gigabytes(machine.memoryBytes()) + " of memory");
        facts.put("Java", (machine.java() + " " + String.join(" ", machine.jvmFlags())).strip());
        facts.put("Peak", Figures.peaks(stored.allPeaks()));
        facts.values().remove("");
        return new RunCard(
                run.label(),
                run.hardware(),
                stored.complete(),
                Footnotes.busy(run.rows()).orElse(null),
                facts,
                stored.command());
    }

    /** A number, then the file's name; or its folder's, if the file has the name that they all get. */
    private static String label(int index, Path file) {
        Path whole = file.toAbsolutePath().normalize();
        int names = whole.getNameCount();
        Path name = whole.getName(names > 1 && whole.endsWith("results.json") ? names - 2 : names - 1);
        return "(" + (index + 1) + ") " + Words.printable(name.toString().replaceFirst("\\.json$", ""));
    }

    String html() {
        String scripts = SCRIPTS.stream().map(name -> resource(name + ".js")).collect(joining());
        // No text from a file can then end the script element that holds it.
        String data = Json.tree(page).toString().replace("<", "\\u003c");
        return Mustache.compiler()
                .escapeHTML(false)
                .compile(resource("page.html"))
                .execute(Map.of(
                        "style", resource("page.css"), "data", data, "echarts", resource(ECHARTS), "scripts", scripts));
    }

    private static String resource(String name) {
        return Uncheck.get(() -> IOUtils.toString(Report.class.getResource(name), UTF_8));
    }
}
