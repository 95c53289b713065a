package gradus.formats.batch;

import gradus.core.BadInputException;
import gradus.core.Memory;
import gradus.core.ep.Bf16;
import gradus.core.ep.LayerLimits;
import gradus.core.ep.LayerMemory;
import gradus.core.ep.Routing;
import gradus.core.ep.Rows;
import gradus.core.ep.inputs.BatchSource;
import gradus.formats.RoundingLoss;
import gradus.formats.npy.NpyReader;
import gradus.platform.FileErrors;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A batch stored as x.npy, topk_idx.npy and topk_weights.npy in the folders rank0, rank1 and so on.
 *
 * @param origin the folder that holds those
 */
public record BatchFolder(String origin, int ranks, int experts, int hidden, int topK) implements BatchSource {
    private static final Pattern RANK = Pattern.compile("rank(0|[1-9]\\d{0,8})");

    private static final String TOKENS = "x.npy";
    private static final String IDS = "topk_idx.npy";
    private static final String WEIGHTS = "topk_weights.npy";

    /** A file's sizes, from its header. An empty array tells nothing about its columns: NumPy's is often just (0,). */
    private record Sizes(Path file, int rows, int cols) {
        static Sizes of(Path file) {
            var reader = new NpyReader(file);
            reader.requireAtMost(
                    2,
                    "needs a row for each token. Of tokens x layers x columns save one layer, a[:, layer]; of batch x sequence x columns save a.reshape(-1, a.shape[-1])");
            if (!file.endsWith(IDS) && reader.shape().getFirst() > 0) {
                reader.requireNoRawBits();
            }
            List<Long> shape = reader.shape();
            long rows = shape.getFirst();
            if (shape.size() == 1 && rows > 0) {
                throw new BadInputException(file + " has one dimension, but needs a row for each token. Reshape it to"
                        + " (tokens, columns).");
            }
            long cols = shape.size() == 1 ? 0 : shape.getLast();
            if (rows > 0 && cols == 0) {
                throw new BadInputException(file + " has " + rows + " tokens but no columns. It needs at least one.");
            }
            LayerLimits.within("The size of " + file, Math.max(rows * cols, cols), 0, LayerLimits.ARRAY);
            return new Sizes(file, (int) rows, (int) cols);
        }
    }

    /** Reads the headers alone, and refuses a folder whose files do not fit together. */
    public static BatchFolder open(Path folder, int experts) {
        int ranks = countRanks(folder);
        List<Sizes> tokens = new ArrayList<>(), slots = new ArrayList<>();
        for (int rank = 0; rank < ranks; rank++) {
            Sizes x = Sizes.of(rankFolder(folder, rank).resolve(TOKENS));
            tokens.add(x);
            for (String name : List.of(IDS, WEIGHTS)) {
                Sizes own = Sizes.of(rankFolder(folder, rank).resolve(name));
                if (own.rows != x.rows) {
                    throw new BadInputException(own.file + " has " + own.rows + " rows, but " + x.file + " has "
                            + x.rows + ". Each needs one for each of the rank's tokens.");
                }
                slots.add(own);
            }
        }
        int hidden = commonColumns(tokens, "hidden size"), topK = commonColumns(slots, "top-k");
        LayerLimits.require(ranks, experts, hidden, topK, 0);
        LayerMemory.requireRoomForBatch(tokens.stream().mapToLong(Sizes::rows).sum(), hidden, topK);
        tokens.forEach(x -> Memory.requireHeap("Reading " + x.file, (long) x.rows * x.cols * Float.BYTES));
        return new BatchFolder(folder.toString(), ranks, experts, hidden, topK);
    }

    @Override
    public List<Routing> routings() {
        return IntStream.range(0, ranks).mapToObj(this::routing).toList();
    }

    @Override
    public void fill(int rank, Rows tokens) {
        float[] values = new float[tokens.count() * hidden];
        new NpyReader(file(rank, TOKENS)).read(values);
        IntStream.range(0, tokens.count()).parallel().forEach(row -> tokens.setRow(row, values, row * hidden));
    }

    @Override
    public List<String> losses() {
        List<String> losses = new ArrayList<>();
        for (int rank = 0; rank < ranks; rank++) {
            for (String name : List.of(TOKENS, WEIGHTS)) {
                Sizes sizes = Sizes.of(file(rank, name));
                float[] values = new float[sizes.rows * sizes.cols];
                var loss = new RoundingLoss(sizes.file);
                new NpyReader(sizes.file).read(values, loss);
                loss.warning().ifPresent(losses::add);
                if (name.equals(TOKENS) && IntStream.range(0, values.length).anyMatch(i -> overflowsBf16(values[i]))) {
                    losses.add(sizes.file + ": a value beyond 3.39e38 became infinite in BF16.");
                }
            }
        }
        return losses;
    }

    private static boolean overflowsBf16(float value) {
        return Float.isFinite(value) && Float.isInfinite(Bf16.decode(Bf16.encode(value)));
    }

    private static Path rankFolder(Path folder, int rank) {
        return folder.resolve("rank" + rank);
    }

    private Routing routing(int rank) {
        int[] ids = new int[Sizes.of(file(rank, IDS)).rows * topK];
        float[] weights = new float[ids.length];
        if (ids.length > 0) {
            new NpyReader(file(rank, IDS)).read(ids);
            new NpyReader(file(rank, WEIGHTS)).read(weights);
        }
        return Routing.of(topK, ids, weights);
    }

    private Path file(int rank, String name) {
        return rankFolder(Path.of(origin), rank).resolve(name);
    }

    private static int countRanks(Path folder) {
        String layout = " rank0, rank1 and so on, each with " + TOKENS + ", " + IDS + " and " + WEIGHTS + ".";
        if (!Files.isDirectory(folder)) {
            throw new BadInputException(folder + " is not a folder. Name one that holds" + layout);
        }
        int ranks = FileErrors.reading(folder, () -> {
            try (Stream<Path> entries = Files.list(folder)) {
                return (int) entries.map(entry -> String.valueOf(entry.getFileName()))
                        .filter(RANK.asMatchPredicate())
                        .count();
            }
        });
        for (int rank = 0; rank < Math.max(1, ranks); rank++) {
            if (!Files.exists(rankFolder(folder, rank))) {
                throw new BadInputException(folder + " has no rank" + rank + ". It needs the folders" + layout);
            }
        }
        return ranks;
    }

    private static int commonColumns(List<Sizes> files, String what) {
        List<Sizes> filled = files.stream().filter(sizes -> sizes.rows > 0).toList();
        for (Sizes sizes : filled) {
            if (sizes.cols != filled.getFirst().cols) {
                throw new BadInputException(
                        sizes.file + " has " + sizes.cols + " columns, but " + filled.getFirst().file + " has "
                                + filled.getFirst().cols + ". The " + what + " must be the same everywhere.");
            }
        }
        return filled.isEmpty() ? Math.max(1, files.getFirst().cols) : filled.getFirst().cols;
    }
}
