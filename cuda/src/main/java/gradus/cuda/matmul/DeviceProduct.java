package gradus.cuda.matmul;

import static gradus.gpu.Transfers.bytes;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import gradus.core.matmul.Shape;
import gradus.core.matmul.TwoSmallest;
import gradus.gpu.DeviceArena;
import gradus.gpu.Gpu;
import gradus.gpu.Kernel;
import gradus.platform.Backoff;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** A block's A, B, C and search keys in device memory, and the steps of multiplying them with one rung. */
public final class DeviceProduct implements AutoCloseable {
    private static final int KEYS = 2;
    private static final int KEY_BYTES = KEYS * Long.BYTES;

    /** Beyond this, the 3 µs that {@link #awaitMinima} saves are not worth a busy core. */
    private static final long WATCH_NANOS = 300_000;

    /** The bits of no key: they would stand for a negative NaN. */
    private static final byte NOT_DELIVERED = 0;

    private final DeviceArena workspace;
    private final ProductArgs whole;
    private final Multiplier multiplier;
    private final Kernel deliver;
    private final MemorySegment keys;

    /** Whether the last product was waited for to its end. It then left the search empty, and nothing queued. */
    private boolean ended;

    private boolean startedClean;
    private boolean queuedWhole;
    private @Nullable Runnable graph;

    public DeviceProduct(Gpu gpu, GpuBlock block, Multiplier.Factory rung, Duration timeout) {
        Shape shape = block.shape();
        gpu.requireFree("A " + shape + " product", shape.bytes() + rung.workspaceBytes(shape));
        this.workspace = new DeviceArena(gpu, timeout);
        try {
            int m = shape.m(), n = shape.n(), k = shape.k();
            long a = workspace.allocate("A", bytes((long) m * k));
            long b = workspace.allocate("B", bytes((long) k * n));
            long c = workspace.allocate("C", bytes((long) m * n));
            long minima = workspace.allocate("The search", KEY_BYTES);
            whole = new ProductArgs(a, b, c, minima, m, n, k, block.firstIndex(), block.wholeCols());
            keys = workspace.pin(KEY_BYTES);
            deliver = gpu.kernel("deliver.cu", "deliver");
            multiplier = rung.create(workspace, shape);
        } catch (RuntimeException e) {
            workspace.close();
            throw e;
        }
    }

    public DeviceArena workspace() {
        return workspace;
    }

    public ProductArgs whole() {
        return whole;
    }

    public Multiplier multiplier() {
        return multiplier;
    }

    /** The GPU's name, and how the rung is set up. */
    public String detail() {
        return workspace.gpu().name() + multiplier.detail().map(", "::concat).orElse("");
    }

    /**
     * Queues the whole product as one panel. From the second time on it is one CUDA graph, which the driver takes in a
     * single call. A job that is used once does not pay for recording it.
     */
    public void queueAll() {
        queueBegin();
        Runnable launches = () -> {
            queueRows(0, whole.m());
            queueEnd();
        };
        if (graph == null && queuedWhole) {
            graph = workspace.record(launches);
        }
        if (graph == null) {
            launches.run();
        } else {
            graph.run();
        }
        queuedWhole = true;
    }

    /** Starts a product, whose panels follow in order. B must be on the device by the first one. */
    public void queueBegin() {
        if (!ended) {
            workspace.stream().fill(whole.minima(), -1, KEY_BYTES / Integer.BYTES);
        }
        startedClean = ended;
        ended = false;
        keys.fill(NOT_DELIVERED);
        multiplier.begin();
    }

    public void queueRows(int first, int count) {
        multiplier.multiply(workspace.stream(), whole.rows(first, count));
    }

    public void queueEnd() {
        deliver.launch(workspace.stream(), 1, KEYS, whole.minima(), keys.address());
    }

    /** Waits for all that is queued, and returns the block's two smallest cells by their index in the whole C. */
    public TwoSmallest await() {
        workspace.await("multiplying");
        return takeMinima();
    }

    /**
     * As {@link #await}, if nothing is queued after the product. The keys arrive in pinned memory a little before the
     * driver reports that the stream is idle, so this watches for them first.
     */
    public TwoSmallest awaitMinima() {
        if (!startedClean) {
            return await(); // The first keys to arrive might be those of a product that timed out.
        }
        Backoff.spinUntil(this::isDelivered, WATCH_NANOS);
        return isDelivered() ? takeMinima() : await();
    }

    @Override
    public void close() {
        workspace.close();
    }

    private boolean isDelivered() {
        boolean delivered = key(0) != NOT_DELIVERED && key(1) != NOT_DELIVERED;
        VarHandle.acquireFence(); // The GPU writes the keys, so each call must read them again.
        return delivered;
    }

    private TwoSmallest takeMinima() {
        ended = true;
        TwoSmallest search = new TwoSmallest();
        search.offerKey(key(0));
        search.offerKey(key(1));
        return search;
    }

    private long key(int slot) {
        return keys.getAtIndex(JAVA_LONG, slot);
    }
}
