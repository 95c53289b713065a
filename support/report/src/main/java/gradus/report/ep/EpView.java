package gradus.report.ep;

import gradus.core.ep.EpVariant;
import gradus.core.ep.layer.Links;
import gradus.harness.ep.bench.EpDetails;
import gradus.harness.ep.bench.EpLayer;
import gradus.harness.results.Result;
import gradus.report.chart.Chart;
import gradus.report.chart.Ladder;
import gradus.report.chart.ResultTables;
import gradus.report.chart.RowFigures;
import gradus.report.chart.SizeCharts;
import gradus.report.chart.WorkloadView;
import gradus.report.text.Figures;
import gradus.report.text.Footnotes;
import gradus.report.text.Table;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** How the results of dispatch and combine are shown. */
public final class EpView extends WorkloadView {
    /** With fewer rounds, the 99th percentile would only repeat the slowest. */
    static final int ROUNDS_FOR_P99 = 100;

    public EpView() {
        super(EpVariant.WORKLOAD);
    }

    @Override
    public List<Chart> charts() {
        return List.of(
                Ladder.of(workload),
                WholeLayer.CHART,
                EpStepCharts.BANDWIDTH,
                EpStepCharts.LATENCY,
                SizeCharts.of(workload, "tokens on each rank", "--tokens 16,128,1024"),
                EpStepCharts.MULTIPROCESSORS,
                EpTrafficCharts.LOAD,
                EpTrafficCharts.LINKS,
                ResultTables.chart(this));
    }

    @Override
    protected void addFigures(Result row, RowFigures figures) {
        for (EpStep step : EpStep.values()) {
            figures.time(step.toString(), step.toString(), step.seconds(row));
            figures.seconds(step + " p99 (ms)", "p99", step.p99(row));
            figures.number(step + " over copy", "/copy", step.copyRatio(row));
            figures.number(step + " over alltoallv", "", step.alltoallvRatio(row));
        }
        EpDetails details = EpDetails.of(row);
        figures.seconds("experts (ms)", "", details.expertSeconds());
        figures.seconds("layer (ms)", "", details.layerSeconds());
        figures.number("TFLOP/s", "", details.layerTflops());
    }

    @Override
    protected void addNotes(Result row, Footnotes notes) {
        EpLayer layer = (EpLayer) row.problem();
        notes.add("Dispatch moves " + Figures.bytes(layer.dispatchBytes()) + " and combine "
                + Figures.bytes(layer.combineBytes()) + ".");
        layer.routingNotes().forEach(notes::add);
        Double there = EpStep.DISPATCH.alltoallvRatio(row), back = EpStep.COMBINE.alltoallvRatio(row);
        if (EpDetails.of(row).links() != null && there != null) {
            notes.add(
                    row.variant(),
                    "dispatch has " + Figures.number(there) + " of the speed of alltoallv, and combine "
                            + Figures.number(back) + ".");
        }
        notes.add(row.variant(), EpStep.DISPATCH.p99(row) == null ? "too few rounds for p99, which needs 100." : null);
    }

    @Override
    protected Stream<Table> moreTables(List<Result> rows) {
        List<Map.Entry<String, Links>> links = rows.stream()
                .filter(Result::ok)
                .flatMap(row -> Stream.ofNullable(EpDetails.of(row).links()).map(own -> Map.entry(row.variant(), own)))
                .toList();
        String title = "Bytes sent: " + rows.getFirst().problem().sizes();
        return Stream.of(WholeLayer.table(rows), LinkTable.of(title, links));
    }
}
