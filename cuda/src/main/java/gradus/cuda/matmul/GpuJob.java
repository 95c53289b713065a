package gradus.cuda.matmul;

import gradus.core.Settings;
import gradus.core.matmul.GuardedJob;
import gradus.core.matmul.Minima;
import gradus.core.matmul.Shape;
import gradus.core.matmul.TwoSmallest;
import gradus.gpu.Gpu;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A whole product on one GPU. */
final class GpuJob extends GuardedJob {
    private final DeviceProduct device;
    private final Pipeline pipeline;
    private @Nullable HostArrays loaded;

    // A multiplier keeps these in pinned memory, which is gone once the job is closed.
    private Optional<String> fallback = Optional.empty();
    private long repairedCells;

    GpuJob(Shape shape, Settings settings, Multiplier.Factory rung) {
        super(shape);
        this.device = new DeviceProduct(Gpu.of(settings), GpuBlock.whole(shape), rung, settings.timeout());
        this.pipeline = new Pipeline(device);
    }

    @Override
    protected void doLoad(float[] a, float[] b, float[] c) {
        pipeline.load(accept(a, b, c));
    }

    @Override
    protected Minima doRun() {
        return finish(pipeline.run());
    }

    @Override
    protected void doFetch() {
        pipeline.fetch(Objects.requireNonNull(loaded));
    }

    @Override
    protected Minima doMultiply(float[] a, float[] b, float[] c) {
        return finish(pipeline.multiply(accept(a, b, c)));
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
    public Optional<String> fallback() {
        return fallback;
    }

    @Override
    public long repairedCells() {
        return repairedCells;
    }

    @Override
    public Map<String, Double> phases() {
        return pipeline.phases().seconds();
    }

    private HostArrays accept(float[] a, float[] b, float[] c) {
        fallback = Optional.empty();
        repairedCells = 0;
        loaded = new HostArrays(a, b, c, 0);
        return loaded;
    }

    private Minima finish(TwoSmallest search) {
        fallback = device.multiplier().fallback();
        repairedCells = device.multiplier().repairedCells();
        return search.minima(shape().n());
    }
}
