package gradus.formats.batch;

import gradus.core.Memory;
import gradus.core.ep.Arrivals;
import gradus.core.ep.EpOptions.Mode;
import gradus.core.ep.EpShape;
import gradus.core.ep.LayerLimits;
import gradus.core.ep.Rows;
import gradus.formats.npy.NpyWriter;
import gradus.platform.OutputFolder;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/** A layer's results as .npy files in the folders rank0, rank1 and so on. */
public final class ResultFolder {
    private static final String COMBINED = "combined.npy";
    private static final String COUNTS = "recv_count.npy";
    private static final String ROWS = "recv_x.npy";
    private static final String IDS = "recv_topk_idx.npy";
    private static final String WEIGHTS = "recv_topk_weights.npy";
    private static final String LOGICAL = "logical_experts.npy";

    private final OutputFolder folder;
    private final EpShape shape;
    private final boolean normal;

    /** Makes the folder, and refuses now what could not be written later. */
    public ResultFolder(Path folder, EpShape shape, Mode mode) {
        this.shape = shape;
        this.normal = mode == Mode.NORMAL;
        long cells = (long) Math.max(shape.maxTokens(), normal ? shape.maxRows() : 0) * shape.hidden();
        LayerLimits.within("The values in one output file", cells, 0, LayerLimits.ARRAY);
        Memory.requireHeap("Writing a rank's results", cells * Float.BYTES);
        this.folder = OutputFolder.open(folder);
        this.folder.requireWritable(names());
    }

    public void write(int rank, Arrivals received, Rows combined) {
        int localExperts = shape.placement().localExperts(),
                rows = received.rows().count();
        folder.write(name(rank, COMBINED), NpyWriter.content(combined.toFloats(), combined.count(), shape.hidden()));
        folder.write(name(rank, COUNTS), NpyWriter.content(received.tokensPerExpert(localExperts), localExperts));
        if (!shape.replicas().isNone()) {
            int[] logical = IntStream.range(rank * localExperts, (rank + 1) * localExperts)
                    .map(shape::logicalExpert)
                    .toArray();
            folder.write(name(rank, LOGICAL), NpyWriter.content(logical, localExperts));
        }
        if (normal) {
            folder.write(name(rank, ROWS), NpyWriter.content(received.rows().toFloats(), rows, shape.hidden()));
            folder.write(name(rank, IDS), NpyWriter.content(received.routing().experts(), rows, shape.topK()));
            folder.write(
                    name(rank, WEIGHTS), NpyWriter.content(received.routing().weights(), rows, shape.topK()));
        }
    }

    /** A result of an earlier run, with more ranks or in normal mode, that this run does not replace. */
    public Optional<Path> leftover() {
        List<String> replaced = names();
        return folder.ownFiles().stream()
                .filter(name -> name.endsWith(".npy") && !replaced.contains(name))
                .map(folder::resolve)
                .findFirst();
    }

    private List<String> names() {
        List<String> files = new ArrayList<>(List.of(COMBINED, COUNTS));
        files.addAll(normal ? List.of(ROWS, IDS, WEIGHTS) : List.of());
        files.addAll(shape.replicas().isNone() ? List.of() : List.of(LOGICAL));
        return IntStream.range(0, shape.ranks())
                .boxed()
                .flatMap(rank -> files.stream().map(file -> name(rank, file)))
                .toList();
    }

    private static String name(int rank, String file) {
        return "rank" + rank + "/" + file;
    }
}
