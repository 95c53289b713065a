package gradus.cuda.ep.device;

import gradus.core.Settings;
import gradus.gpu.DeviceArena;
import gradus.gpu.Gpu;

/**
 * All the ranks of a layer on one GPU, ready to be queued on one stream.
 *
 * @param detail what it runs on, in a few words
 */
public record OneGpu(DeviceBuffers site, DeviceMover mover, Runnable experts, String detail) implements AutoCloseable {

    /** Refuses a layer that does not fit on the GPU before it allocates any of it. */
    public static OneGpu open(BufferSizes geometry, Settings settings, DeviceMover.Factory rung) {
        Gpu gpu = Gpu.of(settings);
        int ranks = geometry.shape().ranks();
        var limit = Launcher.limitOn(gpu, settings);
        gpu.requireFree(
                "This layer", (long) (ranks * geometry.deviceBytes(false) + DeviceExperts.bytes(geometry, ranks)));
        geometry.requireCountable();
        DeviceArena workspace = new DeviceArena(gpu);
        try {
            DeviceBuffers site = DeviceBuffers.ofAll(
                    workspace, geometry, new DeviceErrorFlag(workspace, settings.timeout()), settings.timeout());
            DeviceMover mover = rung.apply(site, new Launcher(workspace, settings, limit));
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
