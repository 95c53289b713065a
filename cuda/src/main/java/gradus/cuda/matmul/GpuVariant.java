package gradus.cuda.matmul;

import gradus.core.Rung;
import gradus.core.Settings;
import gradus.core.Tier;
import gradus.core.matmul.MatmulJob;
import gradus.core.matmul.MatmulVariant;
import gradus.core.matmul.Shape;
import gradus.gpu.Gpu;
import gradus.gpu.Transfers;
import java.util.Optional;
import java.util.OptionalDouble;

/** A variant that runs on one GPU. It supplies its launches, and inherits memory, transfers and the search's keys. */
public abstract class GpuVariant implements MatmulVariant {
    /** Too large for the short path, so that warming up also starts the copying threads. */
    private static final Shape WARM_UP = new Shape(1024, 1024, 16);

    // Measured from Java on an H200 with PCIe 5 and 16 cores.
    private static final double ROUND_TRIP_SECONDS = 20e-6;
    private static final double THREAD_HANDOVER_SECONDS = 0.7e-3;
    private static final double THREAD_BYTES_PER_SECOND = 8e9;
    private static final double ALL_THREADS_BYTES_PER_SECOND = 40e9;
    private static final double DRIVER_START_SECONDS = 0.6;
    private static final double ALLOCATION_SECONDS = 5e-3;

    /** Whether this process has started the driver and a context for a job already. */
    private static volatile boolean started;

    private final Rung rung;

    protected GpuVariant(String name, int order, String idea) {
        rung = new Rung(name, Tier.GPU, order, idea);
    }

    @Override
    public Rung rung() {
        return rung;
    }

    /** The launches that make a product. */
    public abstract Multiplier.Factory multiplier();

    /** The seconds of a product on resident data. Empty, the default, keeps {@code auto} from picking the rung. */
    protected OptionalDouble computeSeconds(Shape shape, Gpu gpu) {
        return OptionalDouble.empty();
    }

    @Override
    public Optional<String> obstacle(Settings settings) {
        return Gpu.obstacle(settings);
    }

    @Override
    public MatmulJob prepare(Shape shape, Settings settings) {
        MatmulJob job = new Pipeline(
                new DeviceProduct(Gpu.of(settings), GpuBlock.whole(shape), multiplier(), settings.timeout()));
        started = true;
        return job;
    }

    @Override
    public OptionalDouble estimateSeconds(Shape shape, Settings settings) {
        Gpu gpu = Gpu.of(settings);
        OptionalDouble compute = computeSeconds(shape, gpu);
        // The context and other programs take some of the memory. Asking how much would create a context.
        boolean fits = shape.bytes() + multiplier().workspaceBytes(shape) < 0.85 * gpu.memoryBytes();
        return compute.isPresent() && fits
                ? OptionalDouble.of(withTransfers(shape, gpu.multiprocessors(), compute.getAsDouble()))
                : OptionalDouble.empty();
    }

    @Override
    public double leastSeconds(Shape shape) {
        return withTransfers(shape, 1, 0);
    }

    @Override
    public double startSeconds(Shape shape, Settings settings) {
        return ALLOCATION_SECONDS + (started ? 0 : DRIVER_START_SECONDS);
    }

    @Override
    public void warmUp(Settings settings) {
        try (MatmulJob job = prepare(WARM_UP, settings)) {
            int m = WARM_UP.m(), n = WARM_UP.n(), k = WARM_UP.k();
            job.multiply(new float[m * k], new float[k * n], new float[m * n]);
        }
    }

    /** Follows {@link Pipeline}: B goes up alone, and then the slower of copying and computing hides the other. */
    private static double withTransfers(Shape shape, int multiprocessors, double compute) {
        if (shape.bytes() <= Pipeline.SMALL_BYTES) {
            return ROUND_TRIP_SECONDS + shape.bytes() / THREAD_BYTES_PER_SECOND + compute;
        }
        // A copying thread spends about half its time waiting for the bus.
        double rate = Math.min(ALL_THREADS_BYTES_PER_SECOND, Transfers.THREADS * THREAD_BYTES_PER_SECOND / 2);
        double b = Transfers.bytes((long) shape.k() * shape.n()) / rate;
        double aAndC = shape.bytes() / rate - b;
        int panels = Math.ceilDiv(shape.m(), Pipeline.panelRows(shape, multiprocessors));
        double overlapped = Math.max(aAndC, compute) + Math.min(aAndC, compute) / panels;
        return ROUND_TRIP_SECONDS + THREAD_HANDOVER_SECONDS + b + overlapped;
    }
}
