package gradus.cuda.matmul;

import gradus.core.Settings;
import gradus.core.matmul.MatmulJob;
import gradus.core.matmul.Minima;
import gradus.core.matmul.Shape;
import gradus.gpu.Gpu;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A whole product on one GPU. */
final class GpuJob implements MatmulJob {
    private final Shape shape;
    private final DeviceProduct device;
    private final Pipeline pipeline;
    private @Nullable HostArrays loaded;
    private boolean computed;

    GpuJob(Shape shape, Settings settings, Multiplier.Factory rung) {
        this.shape = shape;
        this.device = new DeviceProduct(Gpu.of(settings), GpuBlock.whole(shape), rung, settings.timeout());
        this.pipeline = new Pipeline(device);
    }

    @Override
    public void load(float[] a, float[] b, float[] c) {
        pipeline.load(accept(a, b, c));
    }

    @Override
    public Minima run() {
        if (loaded == null) {
            throw new IllegalStateException("load comes before run");
        }
        Minima minima = pipeline.run().minima(shape.n());
        computed = true;
        return minima;
    }

    @Override
    public void fetch() {
        if (loaded == null || !computed) {
            throw new IllegalStateException("run comes before fetch");
        }
        pipeline.fetch(loaded);
    }

    @Override
    public Minima multiply(float[] a, float[] b, float[] c) {
        Minima minima = pipeline.multiply(accept(a, b, c)).minima(shape.n());
        computed = true;
        return minima;
    }

    @Override
    public Optional<String> detail() {
        return Optional.of(device.detail());
    }

    @Override
    public Optional<String> fallback() {
        return computed ? device.multiplier().fallback() : Optional.empty();
    }

    @Override
    public Map<String, Double> phases() {
        return pipeline.phases();
    }

    @Override
    public void close() {
        computed = false; // A multiplier's answer to fallback may lie in pinned memory.
        device.close();
    }

    private HostArrays accept(float[] a, float[] b, float[] c) {
        shape.requireFits(a, b, c);
        computed = false;
        loaded = new HostArrays(a, b, c, 0);
        return loaded;
    }
}
