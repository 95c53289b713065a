package gradus.labs;

import static gradus.labs.Explanation.text;

import com.sun.management.ThreadMXBean;
import gradus.core.RunFailedException;
import gradus.core.Settings;
import gradus.core.matmul.Matmul;
import gradus.core.matmul.MatmulJob;
import gradus.core.matmul.Shape;
import gradus.harness.bench.Fork;
import gradus.labs.Picture.Bar;
import java.io.Serializable;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One small product on the {@code simd} rung, again and again in a JVM that has just started.
 *
 * <p>{@code ./gradus lab jit-warmup}
 */
final class JitWarmup implements Lab<JitWarmup.Measured> {
    private static final String RUNG = "simd";
    private static final Shape SHAPE = Shape.square(64);

    /** There is one first call, so it has no interval. Timing noise cannot explain a factor this large. */
    private static final double CLEAR_FACTOR = 10;

    /** A compiled call allocates its result, and nothing else. */
    private static final double COMPILED_BYTES = 1024;

    /**
     * A run of calls, up to four times as many as all before it.
     *
     * @param seconds the mean of its calls
     * @param bytes what each allocated
     * @param endsAt seconds since the first call began
     */
    record Stage(long lastCall, double seconds, double bytes, double endsAt) implements Serializable {
        Bar bar() {
            String label = text(lastCall == 1 ? "call %d" : "to %,d", lastCall);
            return new Bar(label, SHAPE.flops() / seconds / 1e6, text("%5.2f s %,6.0f KB", endsAt, bytes / 1e3));
        }
    }

    record Measured(List<Stage> stages, @Nullable String warning) implements Serializable {}

    private record ColdStart(Setup setup) implements Fork.Task<Measured> {
        @Override
        public Measured run() {
            ThreadMXBean threads = ManagementFactory.getPlatformMXBean(ThreadMXBean.class);
            List<Stage> stages = new ArrayList<>();
            try (MatmulJob job = setup.product(RUNG, SHAPE)) {
                long start = System.nanoTime(), calls = 0;
                while (calls < 2 || Rounds.since(start) < setup.seconds()) {
                    long before = calls,
                            allocated = threads.getCurrentThreadAllocatedBytes(),
                            began = System.nanoTime();
                    do {
                        job.run();
                    } while (++calls < 4 * before && Rounds.since(start) < setup.seconds());
                    double seconds = Rounds.since(began), count = (double) (calls - before);
                    double bytes = (double) (threads.getCurrentThreadAllocatedBytes() - allocated);
                    stages.add(new Stage(calls, seconds / count, bytes / count, Rounds.since(start)));
                }
            }
            return new Measured(stages, Matmul.variant(RUNG).warning().orElse(null));
        }
    }

    @Override
    public Card card() {
        return new Card(
                "jit-warmup",
                Level.FIRST_COURSE,
                "the first call against the thousandth",
                "A new JVM runs the same small product again and again, on the same data. How much faster is the last"
                        + " call than the first: 2 times, 20 times, or more?",
                List.of(
                        "The JVM first loads classes and interprets them. Then it compiles them quickly, and only"
                                + " code that stays hot gets the optimising compiler. Until then, each vector of the Vector"
                                + " API is an object on the heap.",
                        "A benchmark of the first calls times the compiler, and not the code. So warm up first,"
                                + " and report a cold start apart."));
    }

    @Override
    public Optional<String> obstacle(Settings settings) {
        return Matmul.variant(RUNG).obstacle(settings);
    }

    @Override
    public Measured measure(Setup setup) {
        Duration limit = setup.settings().timeout().plusSeconds((long) setup.seconds());
        Fork.Reply<Measured> reply = Fork.call(new ColdStart(setup), limit);
        Measured measured = reply.value();
        if (measured == null) {
            throw new RunFailedException("The new JVM gave no result: " + reply.reason());
        }
        return measured;
    }

    @Override
    public List<Picture> draw(Measured measured) {
        return List.of(Picture.bars("A 64 x 64 product on the simd rung: MFLOP/s", measured.stages, Stage::bar)
                .noting("On the right: the time since the start, and the garbage from one call."));
    }

    @Override
    public Explanation explain(Measured measured) {
        Stage first = measured.stages.getFirst(), last = measured.stages.getLast();
        String seen = text(
                "The first call took %,.0f us, and the last ones %,.1f us each.",
                1e6 * first.seconds, 1e6 * last.seconds);
        if (measured.warning != null) {
            return Explanation.notShown(seen, "The code never got its full speed: " + measured.warning);
        }
        if (first.seconds < CLEAR_FACTOR * last.seconds || last.bytes > COMPILED_BYTES) {
            return Explanation.notShown(
                    seen,
                    text(
                            "After %,d calls the compiler had not finished, or had gained little. Give the lab a larger"
                                    + " --budget.",
                            last.lastCall));
        }
        Stage before = measured.stages.stream()
                .takeWhile(stage -> stage.seconds >= 2 * last.seconds)
                .toList()
                .getLast();
        return Explanation.shown(
                text(
                        "%s That is a factor of %,.0f. The first call left %,.0f KB of garbage, and the last ones %,.0f bytes.",
                        seen, first.seconds / last.seconds, first.bytes / 1e3, last.bytes),
                text("The warm-up took the first %,d calls, or %.2f s.", before.lastCall, before.endsAt));
    }
}
