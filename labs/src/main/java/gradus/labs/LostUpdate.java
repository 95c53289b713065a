package gradus.labs;

import static gradus.labs.Explanation.text;

import gradus.labs.ForcedSchedule.ForcedStep;
import gradus.labs.Picture.Bar;
import gradus.labs.Picture.Bars;
import gradus.threads.team.Team;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Two threads run {@code count++} one step at a time, and then the cure. After that, all threads count freely.
 *
 * <p>{@code ./gradus lab lost-update}
 */
final class LostUpdate implements Lab<LostUpdate.Measured> {
    private static final int ADDS = 1_000_000;

    /** {@code plain} and {@code atomic} are the counts that free threads reached, out of {@code expected}. */
    record Measured(List<ForcedStep> racy, List<ForcedStep> cured, int expected, int plain, int atomic) {}

    private volatile int count;

    @Override
    public Card card() {
        return new Card(
                "lost-update",
                Level.FIRST_COURSE,
                "two threads run count++",
                "A variable count starts at 0. Two threads each run count++ once. What can count be afterwards?",
                List.of(
                        "count++ is three steps: read count, add 1, and write the sum back. If both threads read before"
                                + " either writes, both write the same sum, and one update is lost. That is a race: the"
                                + " result depends on the order of the steps. Declaring count volatile does not help.",
                        "The cure makes the three steps one. A lock does that. So does compare-and-set, which writes only"
                                + " if count still holds what was read; if not, the thread reads again. AtomicInteger does"
                                + " this for you."));
    }

    @Override
    public boolean measuresTime() {
        return false;
    }

    @Override
    public Measured measure(Setup setup) {
        count = 0;
        List<ForcedStep> racy = ForcedSchedule.run("ABABAB", () -> "" + count, turns -> {
            int[] own = new int[1];
            turns.step(() -> "reads " + (own[0] = count));
            turns.step(() -> "adds 1, and has " + ++own[0]);
            turns.step(() -> "writes " + (count = own[0]));
        });

        AtomicInteger atomic = new AtomicInteger();
        List<ForcedStep> cured = ForcedSchedule.run("ABABBB", atomic::toString, turns -> {
            int[] seen = new int[1];
            boolean[] done = {false};
            while (!done[0]) {
                turns.step(() -> "reads " + (seen[0] = atomic.get()));
                turns.step(() -> {
                    done[0] = atomic.compareAndSet(seen[0], seen[0] + 1);
                    return text("if still %d, sets %d: %s", seen[0], seen[0] + 1, done[0] ? "yes" : "no");
                });
            }
        });

        count = 0;
        atomic.set(0);
        try (Team team = new Team(setup.settings().threads())) {
            team.run(_ -> addFreely(atomic));
            return new Measured(racy, cured, team.size() * ADDS, count, atomic.get());
        }
    }

    @SuppressWarnings("NonAtomicVolatileUpdate") // The mistake that this lab shows.
    private void addFreely(AtomicInteger atomic) {
        for (int i = 0; i < ADDS; i++) {
            count++;
            atomic.incrementAndGet();
        }
    }

    @Override
    public List<Picture> draw(Measured measured) {
        var bars = List.of(new Bar("count++", measured.plain, ""), new Bar("AtomicInteger", measured.atomic, ""));
        return List.of(
                ForcedSchedule.draw("count++, step by step", "count", measured.racy, isLost(measured.racy)),
                ForcedSchedule.draw("The cure: compare-and-set", "count", measured.cured, isLost(measured.cured)),
                Picture.measured(text("Free threads add 1, %,d times in all", measured.expected), new Bars(bars)));
    }

    @Override
    public Explanation explain(Measured measured) {
        String free = measured.plain < measured.expected
                ? text(
                        "Left alone, the threads lost %,d of %,d updates.",
                        measured.expected - measured.plain, measured.expected)
                : "Left alone, the threads lost no update this time. That proves nothing: they were lucky.";
        return new Explanation(
                isLost(measured.racy),
                List.of(
                        "The lab forced the order of the steps. Two additions made count "
                                + measured.racy.getLast().state() + ". With compare-and-set they made it "
                                + measured.cured.getLast().state() + ".",
                        text("%s AtomicInteger lost %,d.", free, measured.expected - measured.atomic)));
    }

    private static boolean isLost(List<ForcedStep> steps) {
        return !steps.getLast().state().equals("2");
    }
}
