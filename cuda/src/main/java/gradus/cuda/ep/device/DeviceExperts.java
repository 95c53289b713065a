package gradus.cuda.ep.device;

import gradus.core.Settings;
import gradus.core.ep.Expert;
import gradus.cuda.ep.device.BufferSizes.Order;
import gradus.gpu.DeviceArena;
import gradus.gpu.Struct;
import java.util.OptionalInt;

/**
 * Runs the experts of one rank, or of several, on rows that are on a GPU: the kernels of experts.cu. They stand for the
 * model's own work, so no limit on the multiprocessors applies to them.
 */
@SuppressWarnings("EnumOrdinal") // The kernels' enums have the same order.
public final class DeviceExperts {
    private static final int WARP_CHANNELS = 256;

    /**
     * Device addresses. Rows lie at their format's pitch, and each rank has room for the shape's most rows.
     *
     * @param labels for each row and slot, an int local expert or -1, and a float weight; one slot in low-latency mode
     * @param rowCounts an int for each rank
     * @param results BF16 rows, apart from the received ones
     * @param rankBytes from one rank's rows and labels to the next's
     */
    public record Inboxes(
            int firstRank, int ranks, long rows, long labels, long rowCounts, long results, long rankBytes) {}

    private DeviceExperts() {}

    /** The device memory that so many ranks' experts take. */
    public static double bytes(BufferSizes geometry, int ranks) {
        return geometry.options().expert() instanceof Expert.Ffn ffn ? DeviceNetwork.bytes(geometry, ffn, ranks) : 0;
    }

    /** Uploads any weights, and returns what queues the experts on the workspace's stream. */
    public static Runnable prepare(DeviceArena workspace, BufferSizes geometry, Inboxes in, Settings settings) {
        Launcher launcher = new Launcher(workspace, settings, OptionalInt.empty());
        int hidden = geometry.shape().hidden();
        Struct inboxes = new Struct(
                new long[] {
                    in.rows,
                    in.labels,
                    in.rowCounts,
                    in.results,
                    in.rankBytes,
                    geometry.receivedPitch(),
                    geometry.pitch()
                },
                in.firstRank,
                in.ranks,
                geometry.localExperts(),
                geometry.maxRows(),
                geometry.slots(),
                hidden,
                geometry.options().format().ordinal(),
                geometry.order() == Order.COMPACT ? 1 : 0);
        long warps = (long) in.ranks * geometry.maxRows() * Math.ceilDiv(hidden, WARP_CHANNELS);
        return switch (geometry.options().expert()) {
            case Expert.Identity _ -> launcher.warps("experts.cu:identity_experts", warps, inboxes);
            case Expert.Scale _ -> launcher.warps("experts.cu:scale_experts", warps, inboxes);
            case Expert.Ffn ffn -> {
                DeviceNetwork network = new DeviceNetwork(workspace, geometry, ffn, in.ranks);
                network.uploadWeights(in.firstRank, settings.timeout());
                yield Launcher.inOrder(
                        network.products(launcher, inboxes),
                        launcher.warps("experts.cu:network_experts", warps, inboxes, network.struct()));
            }
        };
    }
}
