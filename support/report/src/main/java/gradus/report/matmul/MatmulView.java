package gradus.report.matmul;

import static java.util.Objects.requireNonNullElse;

import gradus.core.Words;
import gradus.core.matmul.DistributedJob;
import gradus.core.matmul.MatmulVariant;
import gradus.harness.matmul.bench.MatmulDetails;
import gradus.harness.matmul.bench.MessageCost;
import gradus.harness.matmul.bench.ScalingModel;
import gradus.harness.results.Result;
import gradus.report.chart.Chart;
import gradus.report.chart.Ladder;
import gradus.report.chart.ResultTables;
import gradus.report.chart.RowFigures;
import gradus.report.chart.ScalingCharts;
import gradus.report.chart.SizeCharts;
import gradus.report.chart.SummaryCharts;
import gradus.report.chart.WorkloadView;
import gradus.report.data.Run;
import gradus.report.text.Figures;
import gradus.report.text.Footnotes;
import gradus.report.text.Table;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;

/** How the results of the matrix product are shown. */
public final class MatmulView extends WorkloadView {
    static final String SIDE = "cube root of mnk";
    static final String SIZES = "--sizes 64,128,256,512,1000,2000";

    public MatmulView() {
        super(MatmulVariant.WORKLOAD);
    }

    @Override
    public List<Chart> charts() {
        return List.of(
                Ladder.of(workload),
                SizeCharts.of(workload, SIDE, SIZES),
                SummaryCharts.of(workload, "--sizes deepbench --variants threads,cuda-tensor"),
                ScalingCharts.strong(workload, "--variants threads --sizes 2000 --threads 1,2,4"),
                ScalingCharts.weak(workload, "--variants threads --sizes 500x2000x2000 --threads 1,2,4 --weak"),
                LimitCharts.ROOFLINE,
                PhaseCharts.PHASES,
                PhaseCharts.CROSSOVER,
                LimitCharts.ACCURACY,
                ResultTables.chart(this));
    }

    @Override
    public List<Table> tables(Run run) {
        return Stream.concat(
                        super.tables(run).stream(),
                        run.stored().models().stream().map(MatmulView::model))
                .toList();
    }

    @Override
    protected void addFigures(Result row, RowFigures figures) {
        super.addFigures(row, figures);
        figures.share("of peak", "peak", row.ratios().shareOfPeak());
        figures.text("error", "error", Figures.error(MatmulDetails.of(row).error()));
        figures.text("repaired cells", "", repaired(row) == 0 ? "" : "" + repaired(row));
        if (isResident(row)) {
            figures.time("end to end", "", row.endToEndSeconds());
        }
    }

    @Override
    protected void addNotes(Result row, Footnotes notes) {
        notes.add(row.variant(), repaired(row) == 0 ? null : Figures.repaired(repaired(row)));
        if (isResident(row)) {
            String ranks = row.ranks() == null ? "" : " at " + ResultTables.briefWorkers(row);
            notes.add(row.variant(), Figures.seconds(row.endToEndSeconds().median()) + " end to end" + ranks);
        }
    }

    /** Where the time of distributed runs went. */
    @Override
    protected Stream<Table> moreTables(List<Result> rows) {
        var table = new Table.Builder();
        Footnotes notes = new Footnotes();
        for (Result row : rows) {
            if (row.ok() && row.measurement().deployment() != null) {
                table.row("variant", row.variant()).cell("thr", ResultTables.briefWorkers(row));
                Map<String, Double> phases = MatmulDetails.of(row).phases();
                DistributedJob.PHASES.forEach(name -> table.cell(name, Figures.phase(phases.getOrDefault(name, 0.0))));
                notes.add(row.variant(), isResident(row) ? "of a call from end to end." : null);
            }
        }
        String title = "phases of " + rows.getFirst().problem().sizes()
                + " on the slowest rank (start-up is not in the median)";
        return Stream.of(table.titled(title, notes.lines()));
    }

    private static long repaired(Result row) {
        return requireNonNullElse(MatmulDetails.of(row).repairedCells(), 0L);
    }

    private static boolean isResident(Result row) {
        return row.measurement().endToEnd() != null;
    }

    private static Table model(ScalingModel model) {
        MessageCost network = model.network();
        String title = model.scaling() + " scaling of " + model.variant() + ", "
                + Words.count(model.threadsPerRank(), "thread") + " a rank, and a model of it";
        List<String> notes = List.of(
                "The model: " + Figures.number(model.gflopsPerRank()) + " GFLOP/s a rank, from the first row,"
                        + " plus " + Figures.seconds(network.latencySeconds()) + " a message and "
                        + Figures.number(network.bytesPerSecond() / 1e9) + " GB/s, from a ping-pong over "
                        + model.transport() + ".",
                "~ is modelled, not measured: each rank gets hardware of its own, and a link as fast as the"
                        + " ping-pong's.",
                "Efficiency is per core or GPU that the ranks really had.");
        var table = new Table.Builder();
        for (ScalingModel.Prediction run : model.predictions()) {
            Double measured = run.measuredSeconds(), error = run.error();
            String off = error == null ? "-" : String.format(Locale.ROOT, "%+d%%", Math.round(100 * error));
            table.row("ranks", "" + run.ranks())
                    .cell("size", run.m() + "x" + run.n() + "x" + run.k())
                    .cell("measured", measured == null ? "-" : Figures.seconds(measured))
                    .cell("efficiency", (measured == null ? "~" : "") + Figures.percent(run.efficiency()))
                    .cell("model", "~" + Figures.seconds(run.modelSeconds()))
                    .cell("model error", off);
        }
        return table.titled(title, notes);
    }
}
