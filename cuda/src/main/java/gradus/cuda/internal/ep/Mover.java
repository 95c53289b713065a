package gradus.cuda.internal.ep;

import static gradus.cuda.internal.ep.Launcher.inOrder;

import gradus.cuda.internal.Struct;
import gradus.cuda.internal.ep.Geometry.Buffer;
import java.util.function.BiFunction;

/**
 * What a rung queues when all the ranks share one GPU and one stream.
 *
 * @param layout gives each slot its row
 * @param send moves the tokens to those rows
 * @param how a few words on the kernels
 */
public record Mover(Runnable layout, Runnable send, Runnable combine, String how) {

    /** A rung. */
    public interface Factory extends BiFunction<Site, Launcher, Mover> {}

    /** The kernels of simple.cu. They keep row numbers where the tuned ones keep addresses. */
    public static Mover simple(Site site, Launcher launcher) {
        Struct layer = site.layer();
        long places = site.address(Buffer.TARGETS, 0),
                slots = site.tokens() * site.geometry().shape().topK();
        Runnable sum = launcher.warps("simple.cu:simple_combine", site.tokens(), layer, places);
        return new Mover(
                inOrder(
                        () -> site.workspace().stream().fill(places, -1, slots),
                        launcher.warps("simple.cu:simple_layout", site.ranks(), layer, places)),
                launcher.warps("simple.cu:simple_dispatch", slots, layer, places),
                site.geometry().options().logFmt()
                        ? inOrder(launcher.warps("simple.cu:simple_logfmt", slots, layer, places), sum)
                        : sum,
                "a channel for each lane");
    }

    public static Mover tuned(Site site, Launcher launcher) {
        Launches launches = new Launches(site, launcher);
        return new Mover(
                inOrder(launches.markTokens(), launches.grantRows(), launches.planRoutes()),
                launches.sendTokens(),
                inOrder(launches.returnResults(), launches.sumResults()),
                launches.usesBulkCopy() ? "dispatch by bulk copies" : "16 bytes for each lane");
    }
}
