package gradus.cuda.experts;

import gradus.core.Settings;
import gradus.core.ep.Expert;
import gradus.cuda.ep.device.BufferSizes;
import gradus.cuda.ep.device.BufferSizes.Buffer;
import gradus.cuda.ep.device.BufferSizes.Order;
import gradus.cuda.ep.device.DeviceBuffers;
import gradus.cuda.ep.device.Launcher;
import gradus.gpu.DeviceArena;
import gradus.gpu.Struct;
import gradus.gpu.StructBuilder;
import gradus.gpu.Transfers;
import java.lang.foreign.MemorySegment;
import java.util.OptionalInt;
import java.util.stream.IntStream;

/**
 * Runs the experts of one rank, or of several, on rows that are on a GPU. They stand for the model's own work, so no
 * limit on the multiprocessors applies to them.
 */
public final class DeviceExperts {
    private static final int WARP_CHANNELS = 256;

    /**
     * Device addresses. Rows lie at their format's pitch, and each rank has room for the shape's most rows.
     *
     * @param labels for each row and slot, an int local expert or -1, and a float weight; one slot in low-latency mode
     * @param rowCounts an int for each rank
     * @param arrivals for one rank whose rows and results lie among gaps, an int for each: where it is; or else 0
     * @param results BF16 rows, apart from the received ones
     */
    public record Inboxes(
            int firstRank, int ranks, long rows, long labels, long rowCounts, long arrivals, long results) {}

    private DeviceExperts() {}

    /** The device memory that so many ranks' experts take. */
    public static double bytes(BufferSizes sizes, int ranks) {
        return sizes.options().expert() instanceof Expert.Network network
                ? new DeviceNetwork(sizes, network, ranks).bytes()
                : 0;
    }

    public static Runnable prepare(DeviceBuffers buffers, Settings settings) {
        int first = buffers.firstRank();
        Inboxes inboxes = new Inboxes(
                first,
                buffers.ranks(),
                buffers.address(Buffer.ROWS, first),
                buffers.address(Buffer.LABELS, first),
                buffers.address(Buffer.ROW_COUNTS, first),
                buffers.arrivalList(),
                buffers.address(Buffer.RESULTS, first));
        return prepare(buffers.arena(), buffers.sizes(), inboxes, settings);
    }

    /** Uploads any weights, and returns what queues the experts on the arena's stream. */
    public static Runnable prepare(DeviceArena arena, BufferSizes sizes, Inboxes in, Settings settings) {
        Launcher launcher = new Launcher(arena, settings, OptionalInt.empty());
        Struct inboxes = struct(sizes, in);
        long warps =
                (long) in.ranks * sizes.maxRows() * Math.ceilDiv(sizes.shape().hidden(), WARP_CHANNELS);
        int[] logicalExperts = IntStream.range(0, in.ranks * sizes.localExperts())
                .map(own -> sizes.shape().logicalExpert(in.firstRank * sizes.localExperts() + own))
                .toArray();
        return switch (sizes.options().expert()) {
            case Expert.Identity _ -> launcher.warps("experts/channelwise.cu:identity_experts", warps, inboxes);
            case Expert.Scale _ -> {
                long table = arena.allocate("The experts' ids", (long) logicalExperts.length * Integer.BYTES);
                try (Transfers transfers = new Transfers(arena.gpu(), settings.timeout())) {
                    transfers
                            .upload(MemorySegment.ofArray(logicalExperts), table)
                            .await();
                }
                yield launcher.warps("experts/channelwise.cu:scale_experts", warps, inboxes, table);
            }
            case Expert.Network network ->
                new DeviceNetwork(sizes, network, in.ranks).prepare(arena, inboxes, logicalExperts, settings);
        };
    }

    @SuppressWarnings("EnumOrdinal") // The kernels number the formats alike.
    private static Struct struct(BufferSizes sizes, Inboxes in) {
        return new StructBuilder("experts/inboxes.cuh", "Inboxes")
                .set("rows", in.rows)
                .set("labels", in.labels)
                .set("rowCounts", in.rowCounts)
                .set("arrivals", in.arrivals)
                .set("results", in.results)
                .set("rankBytes", (long) sizes.windowBytes())
                .set("receivedPitch", sizes.receivedPitch())
                .set("pitch", sizes.pitch())
                .set("ranks", in.ranks)
                .set("localExperts", sizes.localExperts())
                .set("maxRows", sizes.maxRows())
                .set("slots", sizes.slots())
                .set("hidden", sizes.shape().hidden())
                .set("format", sizes.options().format().ordinal())
                .set("weighted", sizes.order() == Order.COMPACT ? 1 : 0)
                .build();
    }
}
