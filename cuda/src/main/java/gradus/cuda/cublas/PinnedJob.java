package gradus.cuda.cublas;

import static gradus.cuda.matmul.Phases.COMPUTE;
import static gradus.cuda.matmul.Phases.DOWNLOAD;
import static gradus.cuda.matmul.Phases.UPLOAD;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT;

import gradus.core.Memory;
import gradus.core.Settings;
import gradus.core.matmul.GuardedJob;
import gradus.core.matmul.Minima;
import gradus.core.matmul.Shape;
import gradus.cuda.matmul.DeviceProduct;
import gradus.cuda.matmul.GpuBlock;
import gradus.cuda.matmul.Multiplier;
import gradus.cuda.matmul.Phases;
import gradus.gpu.Gpu;
import gradus.gpu.GpuStream;
import gradus.gpu.Pinned;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A job whose matrices rest in pinned host memory, so that both transfers are part of every run. */
public final class PinnedJob extends GuardedJob {
    /** JCuda cannot pin 2 GiB at once. */
    private static final int PIECE_FLOATS = 1 << 28;

    /** Part of a matrix: its pinned memory, its first cell, and its place on the device. */
    private record Piece(Pinned memory, int first, int floats, long address) {
        long bytes() {
            return memory.segment().byteSize();
        }
    }

    private final DeviceProduct device;
    private final List<Piece> a;
    private final List<Piece> b;
    private final List<Piece> c;
    private final Phases phases = new Phases();
    private float @Nullable [] output;

    public PinnedJob(Shape shape, Settings settings, Multiplier.Factory multiplier) {
        long unused = Memory.physical() - Runtime.getRuntime().totalMemory();
        Memory.require("Pinning a " + shape + " product", shape.bytes(), unused, "the host", "Use a smaller size.");
        super(shape);
        this.device = new DeviceProduct(Gpu.of(settings), GpuBlock.whole(shape), multiplier, settings.timeout());
        try {
            a = pin(shape.m() * shape.k(), device.whole().a());
            b = pin(shape.k() * shape.n(), device.whole().b());
            c = pin(shape.m() * shape.n(), device.whole().c());
        } catch (RuntimeException e) {
            device.close();
            throw e;
        }
    }

    @Override
    protected void doLoad(float[] a, float[] b, float[] c) {
        this.a.forEach(piece -> copyIn(a, piece));
        this.b.forEach(piece -> copyIn(b, piece));
        output = c;
    }

    @Override
    protected Minima doRun() {
        GpuStream stream = device.workspace().stream();
        phases.restart(UPLOAD, COMPUTE, DOWNLOAD);
        a.forEach(piece -> stream.upload(piece.memory, 0, piece.address, piece.bytes()));
        b.forEach(piece -> stream.upload(piece.memory, 0, piece.address, piece.bytes()));
        stream.await("uploading", device.timeout());
        phases.charge(UPLOAD);
        device.queueAll();
        Minima minima = device.awaitMinima().minima(shape().n());
        phases.charge(COMPUTE);
        c.forEach(piece -> stream.download(piece.address, piece.memory, 0, piece.bytes()));
        stream.await("downloading", device.timeout());
        phases.charge(DOWNLOAD);
        return minima;
    }

    @Override
    protected void doFetch() {
        float[] to = Objects.requireNonNull(output);
        for (Piece piece : c) {
            MemorySegment.copy(piece.memory.segment(), JAVA_FLOAT, 0, to, piece.first, piece.floats);
        }
    }

    @Override
    public Optional<String> detail() {
        return Optional.of(device.detail());
    }

    @Override
    public Map<String, Double> phases() {
        return phases.seconds();
    }

    @Override
    protected void doClose() {
        device.close();
    }

    private List<Piece> pin(int cells, long address) {
        List<Piece> pieces = new ArrayList<>();
        for (long first = 0; first < cells; first += PIECE_FLOATS) {
            int floats = (int) Math.min(PIECE_FLOATS, cells - first);
            Pinned memory = device.workspace().pin((long) floats * Float.BYTES);
            pieces.add(new Piece(memory, (int) first, floats, address + first * Float.BYTES));
        }
        return pieces;
    }

    private static void copyIn(float[] matrix, Piece piece) {
        MemorySegment.copy(matrix, piece.first, piece.memory.segment(), JAVA_FLOAT, 0, piece.floats);
    }
}
