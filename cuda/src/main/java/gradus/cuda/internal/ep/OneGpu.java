package gradus.cuda.internal.ep;

import gradus.core.Settings;
import gradus.cuda.internal.Gpu;
import gradus.cuda.internal.Workspace;

/**
 * All the ranks of a layer on one GPU, ready to be queued on one stream.
 *
 * @param detail what it runs on, in a few words
 */
public record OneGpu(Site site, Mover mover, Runnable experts, String detail) implements AutoCloseable {

    /** Refuses a layer that does not fit on the GPU before it allocates any of it. */
    public static OneGpu open(Geometry geometry, Settings settings, Mover.Factory rung) {
        Gpu gpu = Gpu.of(settings);
        int ranks = geometry.shape().ranks();
        var limit = Launcher.limitOn(gpu, settings);
        gpu.requireFree(
                "This layer", (long) (ranks * geometry.deviceBytes(false) + DeviceExperts.bytes(geometry, ranks)));
        geometry.requireCountable();
        Workspace workspace = new Workspace(gpu);
        try {
            Site site = Site.ofAll(workspace, geometry, new Alarm(workspace, settings.timeout()), settings.timeout());
            Mover mover = rung.apply(site, new Launcher(workspace, settings, limit));
            Runnable experts = DeviceExperts.prepare(workspace, geometry, site.inboxes(), settings);
            return new OneGpu(site, mover, experts, gpu.name() + ", " + mover.how());
        } catch (RuntimeException e) {
            workspace.close();
            throw e;
        }
    }

    @Override
    public void close() {
        site.workspace().close();
    }
}
