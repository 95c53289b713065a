package gradus.cuda.ep.device;

import gradus.core.ep.Arrivals;
import gradus.core.ep.Batch;
import gradus.core.ep.EpOptions;
import gradus.core.ep.EpShape;
import gradus.core.ep.Rows;
import gradus.core.ep.layer.SteppedJob;
import java.util.List;

/** A job whose rows stay in device memory from {@link #load} to {@link #fetch}. */
public abstract class DeviceLayerJob extends SteppedJob {
    private final List<DeviceBuffers> buffers;

    /** One set of buffers for all the ranks, or one for each. */
    protected DeviceLayerJob(List<DeviceBuffers> buffers) {
        super(buffers.getFirst().sizes().shape(), buffers.getFirst().sizes().options());
        this.buffers = buffers;
    }

    /** The host holds one rank's arrivals at a time, and only to show them. */
    public static long hostBytes(EpShape shape, EpOptions options) {
        return shape.maxRows() * options.format().pitch(shape.hidden());
    }

    @Override
    protected void upload(Batch batch, List<Rows> out) {
        buffers.forEach(own -> own.load(batch));
    }

    @Override
    protected Arrivals arrivals(int rank) {
        return buffers.get(buffers.size() == 1 ? 0 : rank).arrivals(rank, arenaForArrivals());
    }

    @Override
    protected void download(List<Rows> out) {
        buffers.forEach(own -> own.fetch(out));
    }

    @Override
    protected void release() {
        buffers.reversed().forEach(own -> own.arena().close());
    }
}
