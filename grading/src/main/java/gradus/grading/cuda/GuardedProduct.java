package gradus.grading.cuda;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import gradus.core.matmul.Shape;
import gradus.cuda.matmul.ProductArgs;
import gradus.cuda.matmul.TiledKernel;
import gradus.gpu.DeviceArena;
import gradus.gpu.Gpu;
import gradus.gpu.GpuStream;
import gradus.gpu.Pinned;
import gradus.gpu.Transfers;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/**
 * A, B and C on the GPU, each between two guards of NaN. The GPU itself misses most short overruns. With the guards, a
 * stray read that reaches a sum spoils it, and a stray write is found afterwards. The simulated GPU gets no guards,
 * since it checks every access.
 */
final class GuardedProduct implements AutoCloseable {
    private static final int GUARD_FLOATS = 1 << 14;
    private static final int GUARD_BITS = 0x7fc06a2d;
    private static final int KEY_BYTES = 2 * Long.BYTES;

    /** The parent keeps the time limit, and ends an endless kernel by ending this process. */
    private static final Duration PATIENCE = Duration.ofDays(1);

    private final class Operand {
        final String name;
        final float[] host;
        final long address;

        Operand(String name, float[] host) {
            this.name = name;
            this.host = host;
            long words = host.length + 2L * guardFloats, start = workspace.allocate(name, 4 * words);
            workspace.stream().fill(start, GUARD_BITS, words);
            address = start + 4L * guardFloats;
        }
    }

    private final int guardFloats;
    private final DeviceArena workspace;
    private final List<Operand> operands;
    private final ProductArgs product;
    private final Pinned keys;

    GuardedProduct(Gpu gpu, Shape shape, float[] a, float[] b, float[] c) {
        guardFloats = gpu.isSimulated() ? 0 : GUARD_FLOATS;
        workspace = new DeviceArena(gpu);
        Operand onA = new Operand("A", a), onB = new Operand("B", b), onC = new Operand("C", c);
        operands = List.of(onA, onB, onC);
        long minima = workspace.allocate("The search", KEY_BYTES);
        product = new ProductArgs(
                onA.address, onB.address, onC.address, minima, shape.m(), shape.n(), shape.k(), 0, shape.n());
        keys = workspace.pin(KEY_BYTES);
        workspace.stream().await("filling the guards", PATIENCE);
        try (Transfers transfers = new Transfers(gpu, PATIENCE)) {
            operands.forEach(each -> transfers.upload(each.host, 0, each.address, each.host.length));
            transfers.awaitAll();
        }
    }

    /** The same steps as a rung takes on resident data. Returns the search's two keys. */
    long[] multiply(TiledKernel kernel) {
        GpuStream stream = workspace.stream();
        stream.fill(product.minima(), -1, KEY_BYTES / Integer.BYTES);
        kernel.multiply(stream, product);
        stream.download(product.minima(), keys, 0, KEY_BYTES);
        stream.await("running the kernel", PATIENCE);
        return keys.segment().toArray(JAVA_LONG);
    }

    /** Brings all three matrices back, and says where a guard was overwritten, if one was. */
    Optional<String> fetch() {
        try (Transfers transfers = new Transfers(workspace.gpu(), PATIENCE)) {
            operands.forEach(each -> transfers.download(each.address, each.host, 0, each.host.length));
            transfers.awaitAll();
            for (Operand each : operands.reversed()) {
                if (isOverwritten(each.address + 4L * each.host.length, transfers)) {
                    return Optional.of("past the end of " + each.name);
                }
                if (isOverwritten(each.address - 4L * guardFloats, transfers)) {
                    return Optional.of("before the start of " + each.name);
                }
            }
            return Optional.empty();
        }
    }

    @Override
    public void close() {
        workspace.close();
    }

    private boolean isOverwritten(long address, Transfers transfers) {
        float[] guard = new float[guardFloats];
        transfers.download(address, guard, 0, guardFloats).await();
        for (float word : guard) {
            if (Float.floatToRawIntBits(word) != GUARD_BITS) {
                return true;
            }
        }
        return false;
    }
}
