package gradus.cli.matmul;

import gradus.core.BadInputException;
import gradus.core.files.MatrixFiles;
import gradus.core.files.ReadOptions;
import gradus.core.files.ReadOptions.Decimal;
import gradus.core.files.ReadOptions.Labels;
import gradus.core.matmul.Matrix;
import gradus.core.matmul.Shape;
import gradus.formats.RoundingLoss;
import gradus.harness.matmul.bench.CheckedProduct.Operands;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Where A and B come from: two files, or a size and a seed. */
final class MatmulInputs {
    Shape defaultSize = Shape.square(1024);

    @Parameters(
            arity = "0..2",
            paramLabel = "A B",
            hideParamSyntax = true,
            description = "Two files: .npy, Matrix Market or delimited text.")
    List<Path> files = List.of();

    @Option(
            names = "--size",
            paramLabel = "S",
            description = "Random inputs of size N or MxNxK (default: 1024; simulated, 256).")
    @Nullable
    Shape size;

    @Option(names = "--seed", paramLabel = "N", description = "The seed of the random inputs (default: 1).")
    long seed = 1;

    @Option(
            names = "--header",
            split = ",",
            paramLabel = "yes|no",
            hideParamSyntax = true,
            description = "Whether a text file's first row holds labels. This and the next two take one value for both"
                    + " files, or two such as yes,auto.")
    List<Labels> header = List.of(Labels.AUTO);

    @Option(
            names = "--index",
            split = ",",
            paramLabel = "yes|no",
            hideParamSyntax = true,
            description = "Whether its first column does.")
    List<Labels> index = List.of(Labels.AUTO);

    @Option(
            names = "--decimal",
            split = ",",
            paramLabel = "point|comma",
            hideParamSyntax = true,
            description = "Its decimal mark.")
    List<Decimal> decimal = List.of(Decimal.AUTO);

    /** Refuses options that contradict each other. */
    Operands read(Consumer<String> notes) {
        if (files.size() == 1) {
            throw new BadInputException("Give two files, A and B, or else --size for random inputs.");
        }
        if (!files.isEmpty() && size != null) {
            throw new BadInputException("Give either two files or --size, not both.");
        }
        Shape shape = Objects.requireNonNullElse(size, defaultSize);
        return files.isEmpty() ? Operands.seeded(shape, seed) : readFiles(notes);
    }

    private Operands readFiles(Consumer<String> notes) {
        List<RoundingLoss> losses = files.stream().map(RoundingLoss::new).toList();
        Matrix a = MatrixFiles.read(files.getFirst(), options(0), notes, losses.getFirst());
        Matrix b = MatrixFiles.read(files.getLast(), options(1), notes, losses.getLast());
        if (a.cols() != b.rows()) {
            throw new BadInputException(
                    files.getFirst() + " is " + a.rows() + "x" + a.cols() + " and " + files.getLast()
                            + " is " + b.rows() + "x" + b.cols()
                            + ", but the first must have as many columns as the second has rows.");
        }
        return new Operands(a, b, losses);
    }

    /** A one-dimensional A is a row, as it is for NumPy on the left of {@code @}. */
    private ReadOptions options(int file) {
        return new ReadOptions(
                forFile(file, "--header", header),
                forFile(file, "--index", index),
                forFile(file, "--decimal", decimal),
                file == 0);
    }

    private static <T> T forFile(int file, String option, List<T> values) {
        if (values.isEmpty() || values.size() > 2) {
            throw new BadInputException(option + " takes one value for both files, or two: one for A and one for B.");
        }
        return file == 0 ? values.getFirst() : values.getLast();
    }
}
