package gradus.cuda.ep.device;

import gradus.core.ep.EpShape;
import gradus.core.ep.Expert;
import gradus.gpu.DeviceArena;
import gradus.gpu.Kernel;
import gradus.gpu.Struct;
import gradus.gpu.Transfers;
import java.time.Duration;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** The weights and the scratch of some ranks' two-layer experts: {@code struct Network} of experts.cu. */
final class DeviceNetwork {
    // Where these lie among the struct's pointers.
    private static final int UP = 0;
    private static final int DOWN = 1;
    private static final int COUNTS = 2;

    private final DeviceArena workspace;
    private final BufferSizes geometry;
    private final Expert.Ffn ffn;
    private final int ranks;
    private final int experts;
    private final long[] pointers;

    DeviceNetwork(DeviceArena workspace, BufferSizes geometry, Expert.Ffn ffn, int ranks) {
        this.workspace = workspace;
        this.geometry = geometry;
        this.ffn = ffn;
        this.ranks = ranks;
        experts = ranks * geometry.localExperts();
        pointers = sizes(geometry, ffn, ranks)
                .mapToLong(bytes -> workspace.allocate("The experts' network", (long) bytes))
                .toArray();
    }

    static double bytes(BufferSizes geometry, Expert.Ffn ffn, int ranks) {
        return sizes(geometry, ffn, ranks).sum();
    }

    Struct struct() {
        return new Struct(LongStream.concat(LongStream.of(pointers), LongStream.of(ffn.inner()))
                .toArray());
    }

    void uploadWeights(int firstRank, Duration timeout) {
        int hidden = geometry.shape().hidden(), cells = hidden * ffn.inner();
        IntStream.range(0, experts).parallel().forEach(own -> {
            int expert = firstRank * geometry.localExperts() + own;
            long offset = (long) own * cells * Float.BYTES;
            try (Transfers transfers = new Transfers(workspace.gpu(), timeout)) {
                transfers.upload(ffn.up(expert, hidden).values(), 0, pointers[UP] + offset, cells);
                transfers.upload(ffn.down(expert, hidden).values(), 0, pointers[DOWN] + offset, cells);
                transfers.awaitAll();
            }
        });
    }

    /** Lists the pairs by expert, and takes them through both layers. */
    Runnable products(Launcher launcher, Struct inboxes) {
        Struct network = struct();
        Kernel up = launcher.kernel("experts.cu:network_up"), down = launcher.kernel("experts.cu:network_down");
        int[] tiling = up.constants("network_tiling");
        int tileRows = tiling[0], tileCols = tiling[1], threads = tiling[2];
        long slots = slots(geometry, ranks), tiles = pairs(geometry, ranks) / tileRows + experts;
        return Launcher.inOrder(
                () -> workspace.stream().fill(pointers[COUNTS], 0, experts),
                launcher.threads("experts.cu:network_count", slots, inboxes, network),
                launcher.blocks(launcher.kernel("experts.cu:network_prefix"), 1, BufferSizes.WARP, inboxes, network),
                launcher.threads("experts.cu:network_list", slots, inboxes, network),
                launcher.blocks(up, tiles * Math.ceilDiv(ffn.inner(), tileCols), threads, inboxes, network),
                launcher.blocks(
                        down, tiles * Math.ceilDiv(geometry.shape().hidden(), tileCols), threads, inboxes, network));
    }

    /** The bytes behind each of the struct's pointers, in their order. */
    private static DoubleStream sizes(BufferSizes geometry, Expert.Ffn ffn, int ranks) {
        double experts = (double) ranks * geometry.localExperts(), pairs = (double) pairs(geometry, ranks);
        double layer = experts * geometry.shape().hidden() * ffn.inner() * Float.BYTES;
        double byExpert = (experts + 1) * Integer.BYTES;
        return DoubleStream.of(
                layer,
                layer,
                byExpert,
                byExpert,
                byExpert,
                (double) slots(geometry, ranks) * Integer.BYTES,
                pairs * Integer.BYTES,
                pairs * ffn.inner() * Float.BYTES,
                pairs * geometry.pitch());
    }

    private static long slots(BufferSizes geometry, int ranks) {
        return (long) ranks * geometry.maxRows() * geometry.slots();
    }

    /** The most slots that can name an expert: no more than all the ranks' tokens have. */
    private static long pairs(BufferSizes geometry, int ranks) {
        EpShape shape = geometry.shape();
        return Math.min(slots(geometry, ranks), (long) shape.ranks() * geometry.maxTokens() * shape.topK());
    }
}
