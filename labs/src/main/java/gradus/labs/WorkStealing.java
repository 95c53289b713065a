package gradus.labs;

import static gradus.labs.Explanation.text;

import gradus.core.Ints;
import gradus.core.matmul.MatmulJob;
import gradus.harness.results.Estimate;
import gradus.labs.Schedule.Runs;
import gradus.threads.team.TaskCounters;
import gradus.threads.team.Team;
import java.util.List;
import java.util.Map;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;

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
    private static final double CLEAR_FALL_IN_IDLING = 0.15;

    record Measured(LabThreads threads, Runs fixed, Runs stealing) {}

    @Override
    public Card card() {
        return new Card(
                "work-stealing",
                Level.FIRST_COURSE,
                "equal shares of unequal rows",
                "In a product of triangular matrices, the top rows are long and the bottom ones short. Each thread gets"
                        + " the same number of rows. How much of their time do the threads spend idle?",
                List.of(
                        "With fixed shares, every thread waits for the one that got the longest rows. Equal numbers of rows are not equal amounts of work.",
                        "In work stealing, a thread that runs out takes the next row of another thread. It needs"
                                + " to know nothing of the rows' costs. ForkJoinPool works this way."));
    }

    @Override
    public Measured measure(Setup setup) {
        List<MatmulJob> blocks = setup.blocks();
        try (Team team = new Team(blocks.size())) {
            Map<Boolean, List<Schedule>> runs =
                    Rounds.run(setup.seconds(), List.of(false, true), stealing -> run(team, blocks, stealing));
            return new Measured(setup.threads(), Runs.of(Rounds.of(runs, false)), Runs.of(Rounds.of(runs, true)));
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
                IntStream.range(first, end).forEach(doRow);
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
        String seen = text(
                "With fixed shares the threads were idle %.0f%% of the time. With stealing, stolen rows filled %.0f%% of it,"
                        + " and idling %s to %.0f%%. Fixed shares took %.1f ms, which is %.2f times stealing's %.1f ms.",
                100 * idle(measured.fixed),
                100 * measured.stealing.typical().shareOf(STOLEN),
                idle(measured.stealing) < idle(measured.fixed) ? "fell" : "came",
                100 * idle(measured.stealing),
                fixed.median(),
                fixed.over(stealing),
                stealing.median());
        // The timelines show the idling even where other programs have blurred the times.
        boolean idlingFell = idle(measured.fixed) - idle(measured.stealing) >= CLEAR_FALL_IN_IDLING;
        if (idlingFell && measured.threads.atOnce() > 1 && !fixed.isClearlyAbove(stealing)) {
            return Explanation.shown(
                    seen,
                    "So stealing kept the threads busy, but this run was not clearly faster for it. A thread gains"
                            + " from stolen work only if it has a free core to run on.");
        }
        return measured.threads.compare(seen, fixed, stealing);
    }

    private static double idle(Runs runs) {
        return Math.max(0, 1 - runs.typical().shareOf(OWN) - runs.typical().shareOf(STOLEN));
    }
}
