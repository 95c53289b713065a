package gradus.cuda.ep.device;

import static gradus.cuda.ep.device.Launcher.inOrder;

import gradus.cuda.ep.device.BufferSizes.Buffer;
import gradus.gpu.Struct;
import java.util.function.BiFunction;

/**
 * What a rung queues when all the ranks share one GPU and one stream.
 *
 * @param layout gives each slot its row
 * @param send moves the tokens to those rows
 * @param how a few words on the kernels
 */
public record DeviceMover(Runnable layout, Runnable send, Runnable combine, String how) {

    /** A rung. */
    public interface Factory extends BiFunction<DeviceBuffers, Launcher, DeviceMover> {}

    /** The kernels of simple.cu. They keep row numbers where the tuned ones keep addresses. */
    public static DeviceMover simple(DeviceBuffers site, Launcher launcher) {
        Struct layer = site.layer();
        long places = site.address(Buffer.TARGETS, 0),
                slots = site.tokens() * site.geometry().shape().topK();
        Runnable sum = launcher.warps("simple.cu:simple_combine", site.tokens(), layer, places);
        return new DeviceMover(
                inOrder(
                        () -> site.workspace().stream().fill(places, -1, slots),
                        launcher.warps("simple.cu:simple_layout", site.ranks(), layer, places)),
                launcher.warps("simple.cu:simple_dispatch", slots, layer, places),
                site.geometry().options().logFmt()
                        ? inOrder(launcher.warps("simple.cu:simple_logfmt", slots, layer, places), sum)
                        : sum,
                "a channel for each lane");
    }

    public static DeviceMover tuned(DeviceBuffers site, Launcher launcher) {
        Launches launches = new Launches(site, launcher);
        return new DeviceMover(
                inOrder(launches.markTokens(), launches.grantRows(), launches.planRoutes()),
                launches.sendTokens(),
                inOrder(launches.returnResults(), launches.sumResults()),
                launches.usesBulkCopy() ? "dispatch by bulk copies" : "16 bytes for each lane");
    }
}
