package gradus.cuda.ep.device;

import static gradus.cuda.ep.device.KernelLauncher.WARP;
import static gradus.cuda.ep.device.KernelLauncher.inOrder;

import gradus.core.ep.RowFormat;
import gradus.cuda.ep.device.BufferSizes.Buffer;
import gradus.cuda.ep.device.BufferSizes.Order;
import gradus.cuda.ep.device.DeviceErrorFlag.Awaited;
import gradus.gpu.Kernel;
import gradus.gpu.Struct;
import java.util.concurrent.TimeUnit;

/** Sizes the grid of each kernel that takes a {@code Layer}. The rungs put these launches in order. */
public final class LayerKernels {
    // What one warp takes of a row. These only size the grids: the kernels are right on any.
    private static final int SPAN_BYTES = 2048;
    private static final int SUM_BYTES = 512;
    private static final int CAST_CHANNELS = 512;

    private static final int LAYOUT_THREADS = 256;

    /** On an H100, 8 x 4096 tokens of 14,336 bytes went whole in 1,035 us, and in pieces of 2,048 in 1,051. */
    private static final int BULK_PIECE_BYTES = 14336;

    private static final int BULK_BARRIER_BYTES = 8;

    private final DeviceBuffers buffers;
    private final BufferSizes sizes;
    private final KernelLauncher launcher;
    private final Struct layer;
    private final long tokens;

    public LayerKernels(DeviceBuffers buffers, KernelLauncher launcher) {
        this.buffers = buffers;
        this.launcher = launcher;
        sizes = buffers.sizes();
        layer = buffers.layer();
        tokens = (long) sizes.ownRanks() * sizes.maxTokens();
    }

    public DeviceBuffers buffers() {
        return buffers;
    }

    /** Any kernel that takes only the layer, with so many warps' worth of work. */
    public Runnable warps(String kernel, long warps) {
        return launcher.warps(kernel, warps, layer);
    }

    public Runnable clearTripRows() {
        long rows = buffers.address(Buffer.TRIP_ROWS, buffers.firstRank());
        long words = sizes.ownRanks() * (long) sizes.bytes(Buffer.TRIP_ROWS) / Integer.BYTES;
        return () -> buffers.arena().stream().fill(rows, 0, words);
    }

    public Runnable markTokens() {
        long words = (long) sizes.ownRanks() * sizes.words();
        return launcher.blocks(launcher.kernel("ep/layout.cu:mark_tokens"), words, LAYOUT_THREADS, layer);
    }

    public Runnable grantRows() {
        Kernel kernel = launcher.kernel("ep/layout.cu:grant_rows");
        return launcher.blocks(kernel, sizes.ownRanks(), KernelLauncher.MOST_THREADS, layer);
    }

    public Runnable planTrips() {
        Runnable plan = launcher.threads(
                "ep/layout.cu:plan_trips", tokens * sizes.shape().topK(), layer);
        long padding = (long) sizes.ownRanks() * sizes.localExperts() * (sizes.alignment() - 1);
        return padding == 0 ? plan : inOrder(plan, warps("ep/layout.cu:pad_experts", padding));
    }

    /** Copies or casts each token into all of its rows. */
    public Runnable sendTokens() {
        if (sizes.options().format() != RowFormat.BF16) {
            return warps("ep/dispatch.cu:dispatch_fp8", tokens * castSpans());
        }
        long warps = tokens * spans(sizes.pitch());
        return usesBulkCopy() ? sendInBulk() : warps("ep/dispatch.cu:dispatch_bf16", warps);
    }

    /** The same with no layout before it, into rows that are reserved for each trip. */
    public Runnable sendToReservedRows() {
        boolean casts = sizes.options().format() != RowFormat.BF16;
        long warps = sizes.shape().experts() + tokens * (casts ? castSpans() : spans(sizes.pitch()));
        return warps("ep/low_latency.cu:" + (casts ? "send_fp8" : "send_bf16"), warps);
    }

    public Runnable listArrivals() {
        return launcher.blocks(launcher.kernel("ep/low_latency.cu:list_arrivals"), 1, LAYOUT_THREADS, layer);
    }

    public boolean usesBulkCopy() {
        return launcher.hasBulkCopy() && sizes.options().format() == RowFormat.BF16;
    }

    /** Brings rows from a window in host memory onto the device. Nothing, if they are there already. */
    public Runnable unstageRows() {
        long warps = sizes.maxRows() * spans(sizes.receivedPitch());
        return buffers.isStaged() ? warps("ep/peers.cu:unstage_rows", warps) : inOrder();
    }

    /** Puts the results where the sums read them. Nothing, unless they change their format or their memory. */
    public Runnable offerResults() {
        long rows = (long) sizes.ownRanks() * sizes.maxRows();
        if (sizes.options().logFmt()) {
            return warps("ep/combine.cu:encode_logfmt", rows);
        }
        long warps = rows * spans(sizes.pitch());
        return buffers.isStaged() ? warps("ep/peers.cu:stage_results", warps) : inOrder();
    }

    public Runnable sumResults() {
        if (sizes.options().logFmt()) {
            return warps("ep/combine.cu:combine_logfmt", tokens * castSpans());
        }
        String kernel = sizes.order() == Order.EXPANDED ? "combine_expanded" : "combine_rows";
        return warps("ep/combine.cu:" + kernel, tokens * Math.ceilDiv(sizes.pitch(), SUM_BYTES));
    }

    public Runnable signalPeers() {
        return launcher.blocks(launcher.kernel("ep/peers.cu:signal_peers"), 1, WARP, layer);
    }

    @SuppressWarnings("EnumOrdinal") // The kernel only hands it back.
    public Runnable awaitPeers(Awaited what) {
        long nanos = TimeUnit.NANOSECONDS.convert(buffers.arena().timeout());
        return launcher.blocks(launcher.kernel("ep/peers.cu:await_peers"), 1, WARP, layer, what.ordinal(), nanos);
    }

    /** A warp for each piece. Blocks are as large as shared memory allows, once every multiprocessor has one. */
    private Runnable sendInBulk() {
        int piece = (int) Math.min(sizes.pitch(), BULK_PIECE_BYTES), perWarp = piece + BULK_BARRIER_BYTES;
        long pieces = tokens * Math.ceilDiv(sizes.pitch(), piece);
        int most = Math.min(WARP, buffers.arena().gpu().sharedBytesPerBlock() / perWarp);
        int warps = Math.clamp(Math.ceilDiv(pieces, launcher.multiprocessors()), 1, most);
        Kernel kernel = buffers.arena().gpu().kernel("ep/bulk.cu", "dispatch_bulk");
        return launcher.blocks(
                kernel.withSharedBytes(warps * perWarp), Math.ceilDiv(pieces, warps), warps * WARP, layer, piece);
    }

    private long castSpans() {
        return Math.ceilDiv(sizes.shape().hidden(), CAST_CHANNELS);
    }

    private static long spans(long rowBytes) {
        return Math.ceilDiv(rowBytes, SPAN_BYTES);
    }
}
