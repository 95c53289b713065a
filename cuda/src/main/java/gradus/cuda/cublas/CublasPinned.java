package gradus.cuda.cublas;

import static gradus.cuda.matmul.Phases.COMPUTE;
import static gradus.cuda.matmul.Phases.DOWNLOAD;
import static gradus.cuda.matmul.Phases.UPLOAD;

import gradus.core.Memory;
import gradus.core.Settings;
import gradus.core.matmul.GuardedJob;
import gradus.core.matmul.MatmulJob;
import gradus.core.matmul.Minima;
import gradus.core.matmul.Shape;
import gradus.cuda.matmul.DeviceProduct;
import gradus.cuda.matmul.GpuBlock;
import gradus.cuda.matmul.Phases;
import gradus.cuda.matmul.ProductArgs;
import gradus.gpu.Gpu;
import gradus.gpu.GpuStream;
import gradus.gpu.Transfers;
import gradus.platform.Cleanup;
import java.lang.foreign.MemorySegment;
import java.util.Map;
import java.util.Optional;

/**
 * The yardstick for end-to-end times: what a C program with its matrices already in pinned memory would do. Its timed
 * run is upload, SGEMM, search and download, one after the other.
 */
public final class CublasPinned extends Cublas {

    public CublasPinned() {
        super("cublas-pinned", 20, "upload, cuBLAS and download, from pinned memory");
    }

    @Override
    public MatmulJob prepare(Shape shape, Settings settings) {
        long unused = Memory.physical() - Runtime.getRuntime().totalMemory();
        Memory.require("Pinning a " + shape + " product", shape.bytes(), unused, "the host", "Use a smaller size.");
        var device = new DeviceProduct(Gpu.of(settings), GpuBlock.whole(shape), multiplier(), settings.timeout());
        return Cleanup.onFailure(device::close, () -> new Job(device));
    }

    private static final class Job extends GuardedJob {
        private final DeviceProduct device;
        private final MemorySegment a;
        private final MemorySegment b;
        private final MemorySegment c;
        private final Phases phases = new Phases();
        private float[] output = {};

        Job(DeviceProduct device) {
            Shape shape = device.whole().shape();
            super(shape);
            this.device = device;
            a = device.workspace().pin(Transfers.bytes((long) shape.m() * shape.k()));
            b = device.workspace().pin(Transfers.bytes((long) shape.k() * shape.n()));
            c = device.workspace().pin(Transfers.bytes((long) shape.m() * shape.n()));
        }

        @Override
        protected void doLoad(float[] a, float[] b, float[] c) {
            this.a.copyFrom(MemorySegment.ofArray(a));
            this.b.copyFrom(MemorySegment.ofArray(b));
            output = c;
        }

        @Override
        protected Minima doRun() {
            GpuStream stream = device.workspace().stream();
            ProductArgs onDevice = device.whole();
            phases.restart(UPLOAD, COMPUTE, DOWNLOAD);
            stream.upload(a, onDevice.a());
            stream.upload(b, onDevice.b());
            device.workspace().await("uploading");
            phases.charge(UPLOAD);
            device.queueAll();
            Minima minima = device.awaitMinima().minima(shape().n());
            phases.charge(COMPUTE);
            stream.download(onDevice.c(), c);
            device.workspace().await("downloading");
            phases.charge(DOWNLOAD);
            return minima;
        }

        @Override
        protected void doFetch() {
            MemorySegment.ofArray(output).copyFrom(c);
        }

        @Override
        protected void doClose() {
            device.close();
        }

        @Override
        public Optional<String> detail() {
            return Optional.of(device.detail());
        }

        @Override
        public Map<String, Double> phases() {
            return phases.seconds();
        }
    }
}
