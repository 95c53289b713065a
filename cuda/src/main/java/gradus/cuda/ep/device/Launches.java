package gradus.cuda.ep.device;

import static gradus.cuda.ep.device.BufferSizes.WARP;
import static gradus.cuda.ep.device.Launcher.inOrder;

import gradus.core.GpuFeature;
import gradus.core.ep.RowFormat;
import gradus.cuda.ep.device.BufferSizes.Order;
import gradus.cuda.ep.device.DeviceErrorFlag.Awaited;
import gradus.gpu.Gpu;
import gradus.gpu.Kernel;
import gradus.gpu.Struct;
import java.time.Duration;
import java.util.concurrent.TimeUnit;

/** The tuned kernels' launches for one site, from which {@code cuda} and {@code multi-gpu} put their steps together. */
@SuppressWarnings("EnumOrdinal") // The kernels' enums have the same order.
public final class Launches {
    // What one warp takes of a row. These only size the grids: the kernels are right on any.
    private static final int SPAN_BYTES = 2048;
    private static final int SUM_BYTES = 512;
    private static final int CAST_CHANNELS = 512;

    private static final int MARK_THREADS = 256;
    private static final int HOPPER = 90;

    /** On an H100, 8 x 4096 tokens of 14,336 bytes went whole in 1,035 us, and in pieces of 2,048 in 1,051. */
    private static final int BULK_PIECE_BYTES = 14336;

    private static final int BULK_BARRIER_BYTES = 8;

    private final DeviceBuffers site;
    private final BufferSizes geometry;
    private final Launcher launcher;
    private final Struct layer;

    public Launches(DeviceBuffers site, Launcher launcher) {
        this.site = site;
        this.launcher = launcher;
        geometry = site.geometry();
        layer = site.layer();
    }

    public Runnable markTokens() {
        long words = (long) site.ranks() * geometry.words();
        return launcher.blocks(launcher.kernel("layout.cu:mark_tokens"), words, MARK_THREADS, layer);
    }

    public Runnable grantRows() {
        return launcher.blocks(launcher.kernel("layout.cu:grant_rows"), site.ranks(), Launcher.MOST_THREADS, layer);
    }

    public Runnable planRoutes() {
        Runnable plan = launcher.threads(
                "layout.cu:plan_routes", site.tokens() * geometry.shape().topK(), layer);
        long padding = (long) site.ranks() * geometry.localExperts() * (geometry.alignment() - 1);
        return padding == 0 ? plan : inOrder(plan, launcher.warps("layout.cu:pad_experts", padding, layer));
    }

    /** Copies or casts each token into all of its rows. */
    public Runnable sendTokens() {
        if (geometry.options().format() != RowFormat.BF16) {
            return launcher.warps("dispatch.cu:dispatch_fp8", site.tokens() * castSpans(), layer);
        }
        return usesBulkCopy()
                ? sendInBulk()
                : launcher.warps("dispatch.cu:dispatch_bf16", site.tokens() * spans(geometry.pitch()), layer);
    }

    public boolean usesBulkCopy() {
        return launcher.allows(GpuFeature.BULK_COPY)
                && site.workspace().gpu().capability().digits() == HOPPER
                && geometry.options().format() == RowFormat.BF16;
    }

    /** Brings rows from a window in host memory onto the device. Nothing, if they are there already. */
    public Runnable unstageRows() {
        long warps = geometry.maxRows() * spans(geometry.receivedPitch());
        return site.isStaged() ? launcher.warps("peers.cu:unstage_rows", warps, layer) : inOrder();
    }

    /** Sends each result to its token's mailbox. Nothing, if the sum can read it where it is. */
    public Runnable returnResults() {
        long rows = (long) site.ranks() * geometry.maxRows();
        if (geometry.options().logFmt()) {
            return launcher.warps("combine.cu:return_logfmt", rows, layer);
        }
        return geometry.apart()
                ? launcher.warps("peers.cu:return_rows", rows * spans(geometry.pitch()), layer)
                : inOrder();
    }

    public Runnable sumResults() {
        if (geometry.options().logFmt()) {
            return launcher.warps("combine.cu:combine_logfmt", site.tokens() * castSpans(), layer);
        }
        String kernel = geometry.order() == Order.EXPANDED ? "combine.cu:combine_expanded" : "combine.cu:combine_rows";
        return launcher.warps(kernel, site.tokens() * Math.ceilDiv(geometry.pitch(), SUM_BYTES), layer);
    }

    public Runnable signalPeers() {
        return launcher.blocks(launcher.kernel("peers.cu:signal_peers"), 1, WARP, layer);
    }

    public Runnable awaitPeers(Awaited what, Duration timeout) {
        long nanos = TimeUnit.NANOSECONDS.convert(timeout);
        return launcher.blocks(launcher.kernel("peers.cu:await_peers"), 1, WARP, layer, what.ordinal(), nanos);
    }

    /** A warp for each piece. Blocks are as large as shared memory allows, once every multiprocessor has one. */
    private Runnable sendInBulk() {
        Gpu gpu = site.workspace().gpu();
        int room = gpu.sharedBytesPerBlock();
        int piece = (int) Math.min(geometry.pitch(), BULK_PIECE_BYTES), perWarp = piece + BULK_BARRIER_BYTES;
        long pieces = site.tokens() * Math.ceilDiv(geometry.pitch(), piece);
        int warps = Math.clamp(Math.ceilDiv(pieces, launcher.multiprocessors()), 1, Math.min(WARP, room / perWarp));
        Kernel kernel = gpu.kernel("ep/bulk.cu", "dispatch_bulk").withSharedBytes(warps * perWarp);
        return launcher.blocks(kernel, Math.ceilDiv(pieces, warps), warps * WARP, layer, piece);
    }

    private long castSpans() {
        return Math.ceilDiv(geometry.shape().hidden(), CAST_CHANNELS);
    }

    private static long spans(long rowBytes) {
        return Math.ceilDiv(rowBytes, SPAN_BYTES);
    }
}
