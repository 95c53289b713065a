package gradus.cuda.experts;

import gradus.core.Settings;
import gradus.core.ep.Expert;
import gradus.cuda.ep.device.BufferSizes;
import gradus.cuda.ep.device.BufferSizes.Buffer;
import gradus.cuda.ep.device.BufferSizes.Order;
import gradus.cuda.ep.device.DeviceBuffers;
import gradus.cuda.ep.device.KernelLauncher;
import gradus.gpu.DeviceArena;
import gradus.gpu.Struct;
import gradus.gpu.StructBuilder;
import java.lang.foreign.MemorySegment;
import java.util.OptionalInt;
import java.util.stream.IntStream;

/**
 * Runs the experts of one rank, or of several, on rows that are on a GPU. They stand for the model's own work, so no
 * limit on the multiprocessors applies to them.
 */
public final class DeviceExperts {
    // What one warp takes of a row, in channelwise.cu. These only size the grid.
    private static final int SUMMED_CHANNELS = 512;
    private static final int STORED_CHANNELS = 1024;

    /** The first rank's buffers of these names in layer.cuh. {@code arrivals} is 0 unless rows are reserved. */
    public record Inbox(long rows, long labels, long rowCounts, long arrivals, long results) {}

    private DeviceExperts() {}

    /** The device memory that the experts of one launch's ranks take. */
    public static double bytes(BufferSizes sizes) {
        return sizes.options().expert() instanceof Expert.Network network
                ? new DeviceNetwork(sizes, network).bytes()
                : 0;
    }

    public static Runnable prepare(DeviceBuffers buffers, Settings settings) {
        int first = buffers.firstRank();
        Inbox inbox = new Inbox(
                buffers.address(Buffer.ROWS, first),
                buffers.address(Buffer.LABELS, first),
                buffers.address(Buffer.ROW_COUNTS, first),
                buffers.sizes().reservesRows() ? buffers.address(Buffer.ARRIVALS, first) : 0,
                buffers.address(Buffer.RESULTS, first));
        return prepare(buffers.arena(), buffers.sizes(), first, inbox, settings);
    }

    /** Uploads any weights, and returns what queues the experts on the arena's stream. */
    public static Runnable prepare(
            DeviceArena arena, BufferSizes sizes, int firstRank, Inbox inbox, Settings settings) {
        KernelLauncher launcher = new KernelLauncher(arena, settings, OptionalInt.empty());
        Struct inboxes = struct(sizes, inbox);
        int warpChannels = sizes.order() == Order.COMPACT ? SUMMED_CHANNELS : STORED_CHANNELS;
        long warps = (long) sizes.ownRanks()
                * sizes.maxRows()
                * Math.ceilDiv(sizes.shape().hidden(), warpChannels);
        int[] logicalExperts = IntStream.range(0, sizes.ownRanks() * sizes.localExperts())
                .map(own -> sizes.shape().logicalExpert(firstRank * sizes.localExperts() + own))
                .toArray();
        return switch (sizes.options().expert()) {
            case Expert.Identity _ -> launcher.warps("experts/channelwise.cu:identity_experts", warps, inboxes);
            case Expert.Scale _ -> {
                long table = arena.allocate("The experts' ids", (long) logicalExperts.length * Integer.BYTES);
                arena.transfer(transfers -> transfers.upload(MemorySegment.ofArray(logicalExperts), table));
                yield launcher.warps("experts/channelwise.cu:scale_experts", warps, inboxes, table);
            }
            case Expert.Network network ->
                new DeviceNetwork(sizes, network).prepare(arena, inboxes, logicalExperts, launcher);
        };
    }

    @SuppressWarnings("EnumOrdinal") // The kernels number the formats alike.
    private static Struct struct(BufferSizes sizes, Inbox inbox) {
        return new StructBuilder("experts/inboxes.cuh", "Inboxes")
                .set("rows", inbox.rows)
                .set("labels", inbox.labels)
                .set("rowCounts", inbox.rowCounts)
                .set("arrivals", inbox.arrivals)
                .set("results", inbox.results)
                .set("rankBytes", (long) sizes.windowBytes())
                .set("receivedPitch", sizes.receivedPitch())
                .set("pitch", sizes.pitch())
                .set("ranks", sizes.ownRanks())
                .set("localExperts", sizes.localExperts())
                .set("maxRows", sizes.maxRows())
                .set("slots", sizes.slots())
                .set("hidden", sizes.shape().hidden())
                .set("format", sizes.options().format().ordinal())
                .set("weighted", sizes.order() == Order.COMPACT ? 1 : 0)
                .build();
    }
}
