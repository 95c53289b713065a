package gradus.cuda.ep;

import gradus.core.RunFailedException;
import gradus.core.Rung;
import gradus.core.Settings;
import gradus.core.Tier;
import gradus.core.ep.Batch;
import gradus.core.ep.EpJob;
import gradus.core.ep.EpOptions;
import gradus.core.ep.EpShape;
import gradus.core.ep.EpVariant;
import gradus.core.ep.LayerMemory;
import gradus.core.ep.RoutingLoad;
import gradus.core.ep.Rows;
import gradus.core.ep.layer.YardstickJob;
import gradus.gpu.DeviceArena;
import gradus.gpu.DeviceClock;
import gradus.gpu.Gpu;
import gradus.gpu.GpuStream;
import gradus.gpu.Kernel;
import gradus.platform.Cleanup;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/**
 * The speed of a GPU's memory: each step copies half the bytes that the real one must read and write, in one straight
 * run on every multiprocessor. It takes the fastest of the driver's copy and some kernels, timed as the rungs are.
 */
public final class CudaCopy implements EpVariant {
    private static final String KERNELS = "ep/copy.cu";
    private static final int VECTOR_BYTES = 16;
    private static final int TRIALS = 9;
    private static final List<Integer> BLOCK_THREADS = List.of(128, 256, 512, 1024);

    @Override
    public Rung rung() {
        return new Rung("cuda-copy", Tier.GPU, 0, "a plain device copy that moves as many bytes");
    }

    @Override
    public Role role() {
        return Role.YARDSTICK;
    }

    @Override
    public Optional<String> obstacle(Settings settings) {
        return Gpu.hardwareObstacle(settings);
    }

    @Override
    public EpJob prepare(EpShape shape, EpOptions options, Settings settings) {
        Gpu gpu = Gpu.of(settings);
        double rows =
                LayerMemory.rowBytes(shape.ranks() * ((long) shape.maxTokens() + shape.maxRows()), shape.hidden());
        gpu.requireFree("The copy of this layer", (long) rows);
        DeviceArena arena = new DeviceArena(gpu, settings.timeout());
        return Cleanup.onFailure(arena::close, () -> new Job(arena, (long) (rows / 2) + VECTOR_BYTES, shape, options));
    }

    /** One way to queue a copy of so many vectors. */
    private record Copy(String name, long vectors, Runnable queue) {}

    private static final class Job implements YardstickJob {
        private final DeviceArena arena;
        private final EpShape shape;
        private final EpOptions options;
        private final DeviceClock clock;
        private final long source;
        private final long target;
        private final MemorySegment wrong;
        private Copy dispatch;
        private Copy combine;

        Job(DeviceArena arena, long bytes, EpShape shape, EpOptions options) {
            this.arena = arena;
            this.shape = shape;
            this.options = options;
            clock = new DeviceClock(arena);
            source = arena.allocate("The copy's source", bytes);
            target = arena.allocate("The copy's target", bytes);
            wrong = arena.pin(Integer.BYTES);
            sweep("fill_pattern", source, bytes / Long.BYTES);

            dispatch = waysToCopy(1).getFirst();
            combine = dispatch;
        }

        @Override
        public void load(Batch batch, List<Rows> out) {
            batch.requireFits(shape, options.mode(), out);
            RoutingLoad traffic = new RoutingLoad(batch.experts(), batch.routings(), batch.hidden());
            long there = vectors(traffic.dispatchBytes(options)), back = vectors(traffic.combineBytes(options));
            dispatch = fastest(there, back);
            combine = fastest(back, there);
            arena.stream().fill(target, 0, Math.max(there, back) * VECTOR_BYTES / Integer.BYTES);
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
            arena.requireOpen();
            long words = Math.max(dispatch.vectors, combine.vectors) * VECTOR_BYTES / Long.BYTES;
            sweep("check_pattern", target, words, wrong.fill((byte) 0).address());
            if (wrong.get(ValueLayout.JAVA_INT, 0) != 0) {
                throw new RunFailedException("The device copy differs from its source.");
            }
        }

        @Override
        public Optional<String> detail() {
            return Optional.of(
                    "the fastest copy was " + dispatch.name + " for dispatch, and " + combine.name + " for combine");
        }

        @Override
        public void close() {
            arena.close();
        }

        private static long vectors(long readAndWritten) {
            return Math.max(1, Math.ceilDiv(readAndWritten, 2 * VECTOR_BYTES));
        }

        private List<Copy> waysToCopy(long vectors) {
            GpuStream stream = arena.stream();
            List<Copy> ways = new ArrayList<>();
            ways.add(new Copy("the driver's", vectors, () -> stream.copy(source, target, vectors * VECTOR_BYTES)));
            for (String name : List.of("copy_vectors", "copy_streaming")) {
                Kernel kernel = arena.gpu().kernel(KERNELS, name);
                for (int threads : BLOCK_THREADS) {
                    long blocks = Math.ceilDiv(vectors, threads);
                    Runnable launch = () -> kernel.launch(stream, blocks, threads, source, target, vectors);
                    ways.add(new Copy(name + " in blocks of " + threads, vectors, launch));
                }
            }
            return ways;
        }

        /** Each trial follows the other step's copy, as in a round, so that it finds the cache as it will then. */
        private Copy fastest(long vectors, long otherStep) {
            List<Copy> ways = waysToCopy(vectors), before = waysToCopy(otherStep);
            List<Double> medians = IntStream.range(0, ways.size())
                    .mapToObj(way -> medianAfter(before.get(way), ways.get(way)))
                    .toList();
            return ways.get(medians.indexOf(Collections.min(medians)));
        }

        private double medianAfter(Copy before, Copy copy) {
            double[] seconds = new double[TRIALS];
            for (int trial = 0; trial < TRIALS; trial++) {
                before.queue.run();
                seconds[trial] = time(copy);
            }
            return DoubleStream.of(seconds).sorted().toArray()[TRIALS / 2];
        }

        private double time(Copy copy) {
            return clock.seconds("copying", copy.queue);
        }

        private void sweep(String kernel, Object... arguments) {
            Gpu gpu = arena.gpu();
            gpu.kernel(KERNELS, kernel).launch(arena.stream(), gpu.multiprocessors(), 1024, arguments);
            arena.await("filling or checking the copy");
        }
    }
}
