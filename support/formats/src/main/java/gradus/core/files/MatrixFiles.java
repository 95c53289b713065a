package gradus.core.files;

import gradus.core.BadInputException;
import gradus.core.matmul.Matrix;
import gradus.formats.RoundingLoss;
import gradus.formats.npy.NpyReader;
import gradus.formats.npy.NpyWriter;
import gradus.platform.AtomicFile;
import gradus.platform.FileErrors;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;

/**
 * Reads .npy, Matrix Market and delimited text, and writes .npy and CSV. A file that is malformed, ambiguous or too
 * large is refused by a {@link BadInputException} that names it and the cause.
 */
public final class MatrixFiles {
    private MatrixFiles() {}

    /** Reads with the default options, and drops the notes. */
    public static Matrix read(Path file) {
        return read(file, ReadOptions.DEFAULT, _ -> {});
    }

    /** Reads, and gives {@code notes} a line for the user if labels were skipped, gaps filled or values lost. */
    public static Matrix read(Path file, ReadOptions options, Consumer<String> notes) {
        var loss = new RoundingLoss(file);
        Matrix matrix = read(file, options, notes, loss);
        loss.warning().ifPresent(notes);
        return matrix;
    }

    /** The same, for a caller that reports the loss itself. */
    public static Matrix read(Path file, ReadOptions options, Consumer<String> notes, RoundingLoss loss) {
        FileErrors.requireFile(file);
        return FileErrors.reading(file, () -> switch (Format.of(file)) {
            case NPY -> readNpy(file, options, notes, loss);
            case MATRIX_MARKET -> MatrixMarket.read(file, options, notes, loss);
            case DELIMITED -> DelimitedText.read(file, options, notes, loss);
        });
    }

    /** Writes float32 .npy or CSV, by the extension. A failure leaves an earlier file of that name as it was. */
    public static void write(Matrix matrix, Path file) {
        requireWritable(file);
        AtomicFile.Content npy = NpyWriter.content(matrix.values(), matrix.rows(), matrix.cols());
        AtomicFile.write(file, Format.hasExtension(file, ".npy") ? npy : temporary -> writeCsv(matrix, temporary));
    }

    /** Refuses a name that {@link #write} would refuse, so that no product is computed for nothing. */
    public static void requireWritable(Path file) {
        AtomicFile.requireWritable(file);
        if (!Format.hasExtension(file, ".npy") && !Format.hasExtension(file, ".csv")) {
            throw new BadInputException(file + " names no format that can be written. End it with .npy or .csv.");
        }
    }

    private static Matrix readNpy(Path file, ReadOptions options, Consumer<String> notes, RoundingLoss loss) {
        var reader = new NpyReader(file);
        reader.requireAtMost(2, "a matrix has 2. Save one slice, such as a[0], or reshape it");
        List<Long> shape = reader.shape();
        Matrix matrix = Matrix.allocate(file.toString(), shape.getFirst(), shape.size() == 1 ? 1 : shape.getLast());
        reader.read(matrix.values(), loss);
        if (reader.holdsBf16()) {
            notes.accept(file + ": read its two-byte values as BF16.");
        }
        return shape.size() == 1 ? options.orient(file, matrix, notes) : matrix;
    }

    /** Float.toString gives the fewest digits that read back exactly, and always a point: 0.0,1.0 is no header. */
    private static void writeCsv(Matrix matrix, Path file) throws IOException {
        try (Writer out = Files.newBufferedWriter(file)) {
            float[] values = matrix.values();
            for (int i = 0; i < values.length; i++) {
                out.write(Float.toString(values[i]).replace("Infinity", "Inf"));
                out.write((i + 1) % matrix.cols() == 0 ? '\n' : ',');
            }
        }
    }
}
