package gradus.labs;

import static gradus.labs.Explanation.text;

import gradus.core.Ints;
import gradus.core.matmul.MatmulJob;
import gradus.core.matmul.Shape;
import gradus.harness.results.Estimate;
import gradus.labs.Schedule.Runs;
import gradus.threads.team.TaskCounters;
import gradus.threads.team.Team;
import java.util.List;
import java.util.Map;
import java.util.function.IntConsumer;
import java.util.stream.Stream;

/**
 * The work of multiplying two upper triangular matrices in blocks, of which the top row has by far the most. Threads
 * get equally many rows, and when those are done either stop, or steal from each other through the {@code threads} rung's own {@link TaskCounters}.
 *
 * <p>{@code ./gradus lab work-stealing}
 */
final class WorkStealing implements Lab<WorkStealing.Measured> {
    static final String OWN = "own rows";
    static final String STOLEN = "stolen rows";

    private static final int ROWS = 48;
    private static final Shape BLOCK = Shape.square(16);

    record Measured(Crew crew, Runs fixed, Runs stealing) {}

    @Override
    public String name() {
        return "work-stealing";
    }

    @Override
    public String topic() {
        return "a timeline of each thread under uneven work";
    }

    @Override
    public String question() {
        return "In a product of triangular matrices, the top rows are long and the bottom ones short. Each thread gets"
                + " the same number of rows. How much of their time do the threads spend idle?";
    }

    @Override
    public Measured measure(Setup setup) {
        int threads = setup.crew().threads();
        List<MatmulJob> blocks = Stream.generate(() -> setup.product("reordered", BLOCK))
                .limit(threads)
                .toList();
        try (Team team = new Team(threads)) {
            Map<Boolean, List<Schedule>> runs =
                    Rounds.run(setup.seconds(), List.of(false, true), stealing -> run(team, blocks, stealing));
            return new Measured(setup.crew(), Runs.of(Rounds.of(runs, false)), Runs.of(Rounds.of(runs, true)));
        } finally {
            blocks.forEach(MatmulJob::close);
        }
    }

    private static Schedule run(Team team, List<MatmulJob> blocks, boolean stealing) {
        TaskCounters shares = new TaskCounters(team.size());
        shares.deal(ROWS);
        return Schedule.of(team, "thread", (log, thread) -> {
            int first = Ints.shareStart(ROWS, team.size(), thread),
                    end = Ints.shareStart(ROWS, team.size(), thread + 1);
            IntConsumer doRow = row -> log.during(row >= first && row < end ? OWN : STOLEN, () -> {
                for (int block = 0; block < blockProducts(row); block++) {
                    blocks.get(thread).run();
                }
            });
            if (stealing) {
                for (int row = shares.claim(thread); row != TaskCounters.NONE; row = shares.claim(thread)) {
                    doRow.accept(row);
                }
            } else {
                for (int row = first; row < end; row++) {
                    doRow.accept(row);
                }
            }
        });
    }

    /** The block j places right of the diagonal is a sum of j + 1 products. */
    private static int blockProducts(int row) {
        return (ROWS - row) * (ROWS - row + 1) / 2;
    }

    @Override
    public List<Picture> draw(Measured measured) {
        return List.of(
                measured.fixed.draw("Equal numbers of rows", measured.stealing, List.of(OWN)),
                measured.stealing.draw("The same, and idle threads steal", measured.fixed, List.of(OWN, STOLEN)));
    }

    @Override
    public Explanation explain(Measured measured) {
        Estimate fixed = measured.fixed.millis(), stealing = measured.stealing.millis();
        String seen = text("Fixed shares took %.1f ms, and stealing %.1f ms.", fixed.median(), stealing.median());
        if (!measured.crew.isParallel() || !fixed.isClearlyAbove(stealing)) {
            return Explanation.notShown(seen, measured.crew.excuse());
        }
        return Explanation.shown(
                text(
                        "%s With fixed shares the threads were idle %.0f%% of the time: all wait for the one with the"
                                + " longest rows.",
                        seen, 100 * idle(measured.fixed)),
                text(
                        "A thread that steals needs to know nothing of the costs: when it runs out, it takes another's"
                                + " next row. Stolen rows filled %.0f%% of the time and idling fell to %.0f%%, which made"
                                + " it %.2f times as fast.",
                        100 * measured.stealing.typical().shareOf(STOLEN),
                        100 * idle(measured.stealing),
                        fixed.over(stealing)));
    }

    private static double idle(Runs runs) {
        return Math.max(0, 1 - runs.typical().shareOf(OWN) - runs.typical().shareOf(STOLEN));
    }
}
