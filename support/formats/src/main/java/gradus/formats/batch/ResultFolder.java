package gradus.formats.batch;

import gradus.core.BadInputException;
import gradus.core.Memory;
import gradus.core.ep.Arrivals;
import gradus.core.ep.EpOptions.Mode;
import gradus.core.ep.EpShape;
import gradus.core.ep.LayerLimits;
import gradus.core.ep.Rows;
import gradus.formats.npy.NpyWriter;
import gradus.platform.AtomicFile;
import gradus.platform.FileErrors;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.stream.IntStream;

/** A layer's results as .npy files in the folders rank0, rank1 and so on. */
public final class ResultFolder {
    private static final String COMBINED = "combined.npy";
    private static final String COUNTS = "recv_count.npy";
    private static final String ROWS = "recv_x.npy";
    private static final String IDS = "recv_topk_idx.npy";
    private static final String WEIGHTS = "recv_topk_weights.npy";

    private final Path folder;
    private final EpShape shape;
    private final boolean normal;

    /** Makes the folder, and refuses now what could not be written later. */
    public ResultFolder(Path folder, EpShape shape, Mode mode) {
        this.folder = folder;
        this.shape = shape;
        this.normal = mode == Mode.NORMAL;
        long cells = (long) Math.max(shape.maxTokens(), normal ? shape.maxRows() : 0) * shape.hidden();
        LayerLimits.within("The values in one output file", cells, 0, LayerLimits.ARRAY);
        Memory.requireHeap("Writing a rank's results", cells * Float.BYTES);
        make(folder);
        AtomicFile.requireWritable(folder.resolve(COMBINED));
        IntStream.range(0, shape.ranks())
                .mapToObj(rank -> BatchFolder.rankFolder(folder, rank))
                .filter(Files::exists)
                .forEach(rank -> AtomicFile.requireWritable(rank.resolve(COMBINED)));
    }

    public void write(int rank, Arrivals received, Rows combined) {
        Path into = make(BatchFolder.rankFolder(folder, rank));
        int localExperts = shape.placement().localExperts(),
                rows = received.rows().count();
        NpyWriter.write(into.resolve(COMBINED), combined.toFloats(), combined.count(), shape.hidden());
        NpyWriter.write(into.resolve(COUNTS), received.tokensPerExpert(localExperts), localExperts);
        if (normal) {
            NpyWriter.write(into.resolve(ROWS), received.rows().toFloats(), rows, shape.hidden());
            NpyWriter.write(into.resolve(IDS), received.routing().experts(), rows, shape.topK());
            NpyWriter.write(into.resolve(WEIGHTS), received.routing().weights(), rows, shape.topK());
        }
    }

    /** A result of an earlier run, with more ranks or in normal mode, that this run does not replace. */
    public Optional<Path> leftover() {
        return BatchFolder.rankNumbers(folder).stream()
                .filter(rank -> rank >= shape.ranks() || !normal)
                .map(rank -> BatchFolder.rankFolder(folder, rank).resolve(rank < shape.ranks() ? ROWS : COMBINED))
                .filter(Files::exists)
                .findFirst();
    }

    private static Path make(Path folder) {
        if (Files.isRegularFile(folder)) {
            throw new BadInputException(folder + " is a file. The results need a folder.");
        }
        try {
            return Files.createDirectories(folder);
        } catch (IOException e) {
            throw new BadInputException("The folder " + folder + " cannot be made: " + FileErrors.reason(e) + ".", e);
        }
    }
}
