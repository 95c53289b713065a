package gradus.cuda.experts;

import static gradus.cuda.ep.device.KernelLauncher.inOrder;

import gradus.core.ep.Expert;
import gradus.core.ep.RowFormat;
import gradus.cuda.ep.device.BufferSizes;
import gradus.cuda.ep.device.BufferSizes.Order;
import gradus.cuda.ep.device.KernelLauncher;
import gradus.gpu.DeviceArena;
import gradus.gpu.Kernel;
import gradus.gpu.Struct;
import gradus.gpu.StructBuilder;
import java.util.HashMap;
import java.util.Map;
import java.util.function.ToLongFunction;

/** Some ranks' two-layer experts, as two grouped products: list the rows by expert, multiply twice, and sum. */
final class DeviceNetwork {
    /** A cache line for each expert's count. */
    private static final int COUNT_STRIDE = 32;

    private static final int FEWEST_TILE_ROWS = 64;
    private static final int TILE_BYTES = 12;
    private static final int WARP_BYTES = 2048;

    private final BufferSizes sizes;
    private final NetworkWeights weights;
    private final int inner;
    private final int experts;
    private final long rows;
    private final boolean weighted;

    /** The most pairs of a row and an expert: no more than all the ranks' tokens have slots. */
    private final long entries;

    DeviceNetwork(BufferSizes sizes, Expert.Network network) {
        this.sizes = sizes;
        weights = new NetworkWeights(network, sizes.shape().hidden());
        inner = network.inner();
        experts = sizes.ownRanks() * sizes.localExperts();
        rows = (long) sizes.ownRanks() * sizes.maxRows();
        weighted = sizes.order() == Order.COMPACT;
        entries = Math.min(
                rows * sizes.slots(),
                (long) sizes.shape().ranks() * sizes.maxTokens() * sizes.shape().topK());
    }

    double bytes() {
        double list = listBytes().values().stream().mapToDouble(bytes -> bytes).sum();
        return list + (double) experts * (weights.bytes(0) + weights.bytes(1));
    }

    /** Uploads the weights of these experts of the model, and returns what queues the whole network. */
    Runnable prepare(DeviceArena arena, Struct inboxes, int[] logicalExperts, KernelLauncher launcher) {
        Map<String, Long> buffers = new HashMap<>();
        listBytes()
                .forEach((field, bytes) -> buffers.put(field, arena.allocate("The experts' rows", bytes.longValue())));
        ToLongFunction<String> address = field -> buffers.getOrDefault(field, 0L);
        arena.stream().fill(address.applyAsLong("counts"), 0, (long) experts * COUNT_STRIDE);

        String file = weights.kernels(launcher);
        int[] tiling = launcher.kernel(file + ":first_layer").constants("grouped_tiling");
        int tileRows = tiling[0], tileCols = tiling[1], threads = tiling[2], sharedBytes = tiling[3];
        Runnable[] products = new Runnable[2];
        for (int layer = 0; layer < 2; layer++) {
            int hidden = sizes.shape().hidden(), cols = layer == 0 ? inner : hidden;
            Struct product = new StructBuilder("experts/product.cuh", "GroupedProduct")
                    .set("tiles", address.applyAsLong("tiles"))
                    .set("tileCount", address.applyAsLong("tileCount"))
                    .set("weights", weights.upload(arena, layer, logicalExperts))
                    .set("inputs", address.applyAsLong(layer == 0 ? "inputs" : "activations"))
                    .set("outputs", address.applyAsLong(layer == 0 ? "activations" : "outputs"))
                    .set("depth", layer == 0 ? hidden : inner)
                    .set("cols", cols)
                    .build();
            Kernel kernel = launcher.kernel(file + (layer == 0 ? ":first_layer" : ":second_layer"));
            long tasks = tiles(tileRows) * Math.ceilDiv(cols, tileCols);
            long blocks = sharedBytes == 0 ? tasks : Math.min(tasks, arena.gpu().multiprocessors());
            products[layer] = launcher.blocks(kernel.withSharedBytes(sharedBytes), blocks, threads, product);
        }

        StructBuilder fields = new StructBuilder("experts/list.cu", "RowList");
        buffers.forEach(fields::set);
        Struct list = fields.set("activationPitch", weights.activationPitch())
                .set("countStride", COUNT_STRIDE)
                .set("tileRows", tileRows)
                .build();
        long pairs = rows * sizes.slots(), spans = rows * Math.ceilDiv(sizes.pitch(), WARP_BYTES);
        boolean decoded = sizes.options().format() == RowFormat.BF16;
        return inOrder(
                launcher.threads("experts/list.cu:count_pairs", pairs, inboxes, list),
                launcher.blocks(launcher.kernel("experts/list.cu:cut_tiles"), 1, KernelLauncher.WARP, inboxes, list),
                launcher.threads("experts/list.cu:list_pairs", pairs, inboxes, list),
                decoded ? inOrder() : launcher.warps("experts/list.cu:decode_inputs", spans, inboxes),
                inOrder(products),
                weighted ? launcher.warps("experts/list.cu:sum_outputs", spans, inboxes, list) : inOrder());
    }

    /** The bytes behind each pointer of {@code struct RowList}. */
    private Map<String, Double> listBytes() {
        double table = (double) entries * Long.BYTES;
        return Map.of(
                "counts", (double) experts * COUNT_STRIDE * Integer.BYTES,
                "firsts", (double) experts * Integer.BYTES,
                "entries", (double) rows * sizes.slots() * Integer.BYTES,
                "tiles", (double) tiles(FEWEST_TILE_ROWS) * TILE_BYTES,
                "tileCount", (double) Integer.BYTES,
                "inputs", table,
                "activations", table,
                "outputs", table,
                "activationRows", (double) entries * weights.activationPitch(),
                "outputRows", (weighted ? (double) entries : 1) * sizes.pitch());
    }

    /** The most that there can be: each expert may end with a short one. */
    private long tiles(int tileRows) {
        return entries / tileRows + Math.min(experts, entries);
    }
}
