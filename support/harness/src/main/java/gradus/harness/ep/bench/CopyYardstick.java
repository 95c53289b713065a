package gradus.harness.ep.bench;

import static java.util.Objects.requireNonNull;

import gradus.core.Rung;
import gradus.core.Settings;
import gradus.core.Tier;
import gradus.core.Variant.Role;
import gradus.core.ep.Batch;
import gradus.core.ep.EpJob;
import gradus.core.ep.EpOptions;
import gradus.core.ep.EpShape;
import gradus.core.ep.EpVariant;
import gradus.core.ep.LayerMemory;
import gradus.core.ep.RoutingLoad;
import gradus.core.ep.Rows;
import gradus.core.ep.layer.YardstickJob;
import gradus.harness.bench.CopyBuffers;
import gradus.platform.NativeLibrary;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Optional;
import java.util.stream.DoubleStream;
import org.jspecify.annotations.Nullable;

/**
 * The speed of memory: each step copies half the bytes that the real one must read and write, in one straight run for
 * each thread. It takes the faster of the JVM's copy and the C library's, which for long runs stores past the cache.
 */
public final class CopyYardstick implements EpVariant {
    private static final int TRIALS = 3;

    @Override
    public Rung rung() {
        return new Rung("copy", Tier.MULTICORE, 0, "a plain copy that moves as many bytes");
    }

    @Override
    public Role role() {
        return Role.YARDSTICK;
    }

    @Override
    public long memoryBytes(EpShape shape, EpOptions options, Settings settings) {
        long rows = shape.ranks() * ((long) shape.maxTokens() + shape.maxRows());
        return (long) LayerMemory.rowBytes(rows, shape.hidden());
    }

    @Override
    public EpJob prepare(EpShape shape, EpOptions options, Settings settings) {
        return new Job(options, settings.threads());
    }

    /** What each thread copies in one step, and how. */
    private record Copy(long bytes, boolean byMemcpy) {
        void run(MemorySegment from, MemorySegment to) {
            if (byMemcpy) {
                NativeLibrary.memcpy(to, from, bytes);
            } else {
                MemorySegment.copy(from, 0, to, 0, bytes);
            }
        }

        @Override
        public String toString() {
            return byMemcpy ? "memcpy" : "jvm";
        }
    }

    private static final class Job implements YardstickJob {
        private final EpOptions options;
        private final int threads;
        private @Nullable CopyBuffers buffers;
        private Copy dispatch = new Copy(0, false);
        private Copy combine = dispatch;

        Job(EpOptions options, int threads) {
            this.options = options;
            this.threads = threads;
        }

        @Override
        public void load(Batch batch, List<Rows> out) {
            RoutingLoad traffic = new RoutingLoad(batch.experts(), batch.routings(), batch.hidden());
            long there = Math.ceilDiv(traffic.dispatchBytes(options), 2L * threads);
            long back = Math.ceilDiv(traffic.combineBytes(options), 2L * threads);
            close();
            buffers = new CopyBuffers(threads, Math.max(there, back));
            dispatch = fastest(there);
            combine = fastest(back);
            requireNonNull(buffers).seconds((_, to) -> to.fill((byte) 0));
        }

        @Override
        public double dispatch() {
            return time(dispatch);
        }

        @Override
        public double combine() {
            return time(combine);
        }

        @Override
        public void fetch() {
            requireNonNull(buffers).requireEqual();
        }

        @Override
        public Optional<String> detail() {
            return Optional.of("the faster copy was %s for dispatch and %s for combine".formatted(dispatch, combine));
        }

        @Override
        public void close() {
            if (buffers != null) {
                buffers.close();
                buffers = null;
            }
        }

        private Copy fastest(long bytes) {
            Copy jvm = new Copy(bytes, false), memcpy = new Copy(bytes, true);
            return bestTime(jvm) <= bestTime(memcpy) ? jvm : memcpy;
        }

        private double bestTime(Copy copy) {
            return DoubleStream.generate(() -> time(copy)).limit(TRIALS).min().orElseThrow();
        }

        private double time(Copy copy) {
            return requireNonNull(buffers).seconds(copy::run);
        }
    }
}
