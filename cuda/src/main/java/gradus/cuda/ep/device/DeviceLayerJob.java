package gradus.cuda.ep.device;

import gradus.core.ep.Arrivals;
import gradus.core.ep.Batch;
import gradus.core.ep.EpOptions;
import gradus.core.ep.EpShape;
import gradus.core.ep.Rows;
import gradus.core.ep.layer.SteppedJob;
import java.lang.foreign.Arena;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A job whose rows stay in device memory from {@link #load} to {@link #fetch}. */
public abstract class DeviceLayerJob extends SteppedJob {
    private final List<DeviceBuffers> sites;
    private @Nullable Arena downloaded;

    /** One site for all the ranks, or one for each. */
    protected DeviceLayerJob(List<DeviceBuffers> sites) {
        super(sites.getFirst().geometry().shape(), sites.getFirst().geometry().options());
        this.sites = sites;
    }

    /** The host holds one rank's arrivals at a time, and only to show them. */
    public static long hostBytes(EpShape shape, EpOptions options) {
        return shape.maxRows() * options.format().pitch(shape.hidden());
    }

    @Override
    protected void upload(Batch batch, List<Rows> out) {
        sites.forEach(site -> site.load(batch));
    }

    @Override
    @SuppressWarnings("MustBeClosedChecker") // The job owns the arena.
    protected Arrivals arrivals(int rank) {
        freeDownloaded();
        Arena arena = Arena.ofShared();
        downloaded = arena;
        return sites.get(sites.size() == 1 ? 0 : rank).arrivals(rank, arena);
    }

    @Override
    protected void download(List<Rows> out) {
        sites.forEach(site -> site.fetch(out));
    }

    @Override
    protected void release() {
        freeDownloaded();
        sites.reversed().forEach(site -> site.workspace().close());
    }

    private void freeDownloaded() {
        if (downloaded != null) {
            downloaded.close();
            downloaded = null;
        }
    }
}
