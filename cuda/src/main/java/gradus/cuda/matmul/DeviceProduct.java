package gradus.cuda.matmul;

import static gradus.gpu.Transfers.bytes;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import gradus.core.matmul.Shape;
import gradus.core.matmul.TwoSmallest;
import gradus.gpu.DeviceArena;
import gradus.gpu.Gpu;
import gradus.gpu.Pinned;
import gradus.gpu.Transfers;
import java.time.Duration;

/** A block's A, B, C and search keys in device memory, and the steps of multiplying them with one rung. */
public final class DeviceProduct implements AutoCloseable {
    private static final int KEY_BYTES = 2 * Long.BYTES;

    private final DeviceArena workspace;
    private final Duration timeout;
    private final ProductArgs whole;
    private final Multiplier multiplier;
    private final Pinned keys;

    public DeviceProduct(Gpu gpu, GpuBlock block, Multiplier.Factory rung, Duration timeout) {
        Shape shape = block.shape();
        gpu.requireFree("A " + shape + " product", shape.bytes() + rung.workspaceBytes(shape));
        this.timeout = timeout;
        this.workspace = new DeviceArena(gpu);
        try {
            int m = shape.m(), n = shape.n(), k = shape.k();
            long a = workspace.allocate("A", bytes((long) m * k));
            long b = workspace.allocate("B", bytes((long) k * n));
            long c = workspace.allocate("C", bytes((long) m * n));
            long minima = workspace.allocate("The search", KEY_BYTES);
            whole = new ProductArgs(a, b, c, minima, m, n, k, block.firstIndex(), block.wholeCols());
            keys = workspace.pin(KEY_BYTES);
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

    public Duration timeout() {
        return timeout;
    }

    /** The GPU's name, and how the rung is set up. */
    public String detail() {
        return workspace.gpu().name() + multiplier.detail().map(", "::concat).orElse("");
    }

    /** A new group of transfers to and from this product's GPU. */
    public Transfers transfers() {
        workspace.requireOpen();
        return new Transfers(workspace.gpu(), timeout);
    }

    /** Queues the whole product as one panel. */
    public void queueAll() {
        queueBegin();
        queueRows(0, whole.m());
        queueEnd();
    }

    /** Queues emptying the search, and the rung's work on B. */
    public void queueBegin() {
        workspace.stream().fill(whole.minima(), -1, KEY_BYTES / Integer.BYTES);
        multiplier.begin(workspace.stream(), whole);
    }

    public void queueRows(int first, int count) {
        multiplier.multiply(workspace.stream(), whole.rows(first, count));
    }

    public void queueEnd() {
        multiplier.end(workspace.stream());
        workspace.stream().download(whole.minima(), keys, 0, KEY_BYTES);
    }

    /** Waits for all that is queued, and returns the block's two smallest cells by their index in the whole C. */
    public TwoSmallest await() {
        workspace.stream().await("multiplying", timeout);
        TwoSmallest search = new TwoSmallest();
        search.offerKey(keys.segment().getAtIndex(JAVA_LONG, 0));
        search.offerKey(keys.segment().getAtIndex(JAVA_LONG, 1));
        return search;
    }

    @Override
    public void close() {
        workspace.close();
    }
}
