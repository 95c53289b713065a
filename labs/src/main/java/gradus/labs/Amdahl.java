package gradus.labs;

import static gradus.labs.Explanation.text;

import gradus.core.Ints;
import gradus.core.matmul.MatmulJob;
import gradus.harness.results.Estimate;
import gradus.labs.Picture.Bar;
import gradus.labs.Picture.Bars;
import gradus.labs.Schedule.Runs;
import gradus.threads.team.Team;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * The same work again and again, with an ever larger part of it left to one thread.
 *
 * <p>{@code ./gradus lab amdahl}
 */
final class Amdahl implements Lab<Amdahl.Measured> {
    static final List<Integer> SERIAL_PERCENTS = List.of(0, 10, 25, 50, 100);

    private static final String SERIAL = "serial part", PARALLEL = "parallel part";
    private static final int BLOCKS = 4000;

    /** The runs by the percentage of the work that is serial. At 100, one thread does it all. */
    record Measured(LabThreads threads, Map<Integer, Runs> runs) {
        Estimate millis(int percent) {
            return Rounds.of(runs, percent).millis();
        }

        Estimate speedup(int percent) {
            return millis(percent).rate(millis(100).median());
        }
    }

    @Override
    public Card card() {
        return new Card(
                "amdahl",
                Level.FIRST_COURSE,
                "a program with a serial part",
                "A quarter of a program's work is serial: only one thread can do it. The rest divides evenly. How many"
                        + " times as fast does it run on this machine's cores? And on a thousand?",
                List.of(
                        "The speedup is the time on one core over the time on N. If a fraction s of the work is serial,"
                                + " N cores need s + (1 - s) / N of the time. The speedup is one over that: Amdahl's law.",
                        "More cores shrink only the second term, so the speedup stays below 1 / s. With a quarter serial,"
                                + " 16 cores give 3.4, and a thousand give 3.99. To gain more, shrink the serial part."));
    }

    static double law(double serial, int cores) {
        return 1 / (serial + (1 - serial) / cores);
    }

    @Override
    public Measured measure(Setup setup) {
        List<MatmulJob> blocks = setup.blocks();
        try (Team team = new Team(blocks.size())) {
            Map<Integer, Runs> runs = new LinkedHashMap<>();
            Rounds.run(setup.seconds(), SERIAL_PERCENTS, percent -> run(team, blocks, BLOCKS * percent / 100))
                    .forEach((percent, schedules) -> runs.put(percent, Runs.of(schedules)));
            return new Measured(setup.threads(), runs);
        }
    }

    private static Schedule run(Team team, List<MatmulJob> blocks, int serial) {
        return Schedule.of(team, "thread", (log, thread) -> {
            if (thread == 0) {
                log.during(SERIAL, () -> repeat(blocks.get(0), serial));
            }
            team.barrier();
            int share = Ints.shareStart(BLOCKS - serial, team.size(), thread + 1)
                    - Ints.shareStart(BLOCKS - serial, team.size(), thread);
            log.during(PARALLEL, () -> repeat(blocks.get(thread), share));
        });
    }

    private static void repeat(MatmulJob block, int times) {
        for (int i = 0; i < times; i++) {
            block.run();
        }
    }

    @Override
    public List<Picture> draw(Measured measured) {
        int cores = measured.threads.atOnce();
        List<Bar> bars = SERIAL_PERCENTS.stream()
                .map(percent -> new Bar(
                        percent + "% serial",
                        measured.speedup(percent).median(),
                        text("law: %.2f", law(percent / 100.0, cores))))
                .toList();
        Runs quarter = Rounds.of(measured.runs, 25);
        return List.of(
                quarter.draw("A quarter serial", quarter, List.of(PARALLEL, SERIAL)),
                Picture.measured("Speedup on " + measured.threads.count() + " threads", new Bars(bars))
                        .noting("On the right: what Amdahl's law predicts for " + cores + " at once."));
    }

    @Override
    public Explanation explain(Measured measured) {
        int cores = measured.threads.atOnce();
        Estimate none = measured.speedup(0), half = measured.speedup(50);
        String seen = text(
                "With no serial part the speedup was %.2f, and with half of the work serial it was %.2f.",
                none.median(), half.median());
        return measured.threads
                .compare(seen, none, half)
                .and(text(
                        "With a quarter serial the speedup was %.2f, where the law gives %.2f.",
                        measured.speedup(25).median(), law(0.25, cores)));
    }
}
