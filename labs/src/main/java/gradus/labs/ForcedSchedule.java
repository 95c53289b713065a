package gradus.labs;

import gradus.core.RunFailedException;
import gradus.labs.Picture.Grid;
import gradus.labs.Picture.Row;
import gradus.threads.team.Team;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * Makes two real threads take their steps in a chosen order. Left alone, they would hit a bad order only now and then,
 * and on a busy machine hardly ever.
 */
final class ForcedSchedule {
    private static final int TIMEOUT_SECONDS = 60;

    /** What thread A or B did in one step, and the shared state after it. */
    record ForcedStep(char thread, String action, String state) {}

    /** One thread's way to take steps. */
    record Turns(ForcedSchedule schedule, char thread) {
        /** Waits for this thread's turn, and then runs an action that says what it did. */
        void step(Supplier<String> action) {
            schedule.take(thread, action);
        }
    }

    private final String order;
    private final Supplier<String> state;
    private final List<Semaphore> turns = List.of(new Semaphore(0), new Semaphore(0));
    private final List<ForcedStep> steps = new ArrayList<>();

    private ForcedSchedule(String order, Supplier<String> state) {
        this.order = order;
        this.state = state;
    }

    /** Runs the body on threads A and B. An order such as "ABBA" names the thread of each step. */
    static List<ForcedStep> run(String order, Supplier<String> state, Consumer<Turns> body) {
        var schedule = new ForcedSchedule(order, state);
        schedule.passTheTurn();
        try (Team team = new Team(2)) {
            team.run(number -> body.accept(new Turns(schedule, (char) ('A' + number))));
        }
        return schedule.steps;
    }

    /** A column for each thread and one for the state. The last row is marked if the result is wrong. */
    static Picture draw(String title, String stateHeading, List<ForcedStep> steps, boolean wrong) {
        List<Row> rows = new ArrayList<>();
        for (ForcedStep step : steps) {
            List<String> cells =
                    List.of(step.thread == 'A' ? step.action : "", step.thread == 'B' ? step.action : "", step.state);
            rows.add(new Row(cells, wrong && rows.size() == steps.size() - 1));
        }
        return new Picture(
                title, Picture.Origin.FORCED, new Grid(List.of("thread A", "thread B", stateHeading), rows), "");
    }

    private void take(char thread, Supplier<String> action) {
        try {
            if (!turns.get(thread - 'A').tryAcquire(TIMEOUT_SECONDS, TimeUnit.SECONDS)) {
                throw new RunFailedException("Thread " + thread + " never got its turn in the order " + order + ".");
            }
        } catch (InterruptedException e) {
            throw new RunFailedException("Thread " + thread + " was interrupted.", e);
        }
        steps.add(new ForcedStep(thread, action.get(), state.get()));
        passTheTurn();
    }

    private void passTheTurn() {
        if (steps.size() < order.length()) {
            turns.get(order.charAt(steps.size()) - 'A').release();
        }
    }
}
