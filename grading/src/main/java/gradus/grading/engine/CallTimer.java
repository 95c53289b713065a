package gradus.grading.engine;

import gradus.grading.sandbox.Child;
import gradus.platform.OtherPrograms;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalDouble;
import java.util.function.DoubleSupplier;
import java.util.function.Supplier;

/** Warms one child up, holds it to its cores, and times its calls. */
final class CallTimer {
    private static final int FEWEST_CALLS = 3, MOST_CALLS = 200;

    /** @param busyCores those that other programs took meanwhile, if that left too few */
    record Times(List<Double> seconds, OptionalDouble busyCores) {}

    private CallTimer() {}

    /** The warm-up and the timing each get a third of the round. {@code call} makes one call, and returns its seconds. */
    static Times time(Child child, DoubleSupplier call, int threads, Duration round) {
        long phase = round.toNanos() / 3;
        child.setTimeLeft(child.timeLeft().plus(round.multipliedBy(2)));
        List<Double> seconds = new ArrayList<>();
        long start = System.nanoTime();
        boolean improving;
        do {
            improving = SpeedMeasurement.improves(seconds, call.getAsDouble());
        } while (System.nanoTime() - start < (improving ? 4 * phase : phase));

        // Or a parallel stream would take every core, however few threads it was asked for.
        List<Integer> cores = OtherPrograms.HERE.usableCores();
        if (cores.size() > threads) {
            child.processes().pin(cores.subList(0, threads));
        }
        seconds.clear();
        Supplier<OptionalDouble> others = OtherPrograms.HERE.watch(ProcessHandle.current(), threads);
        start = System.nanoTime();
        while (seconds.size() < FEWEST_CALLS || (System.nanoTime() - start < phase && seconds.size() < MOST_CALLS)) {
            seconds.add(call.getAsDouble());
        }
        return new Times(seconds, others.get());
    }
}
