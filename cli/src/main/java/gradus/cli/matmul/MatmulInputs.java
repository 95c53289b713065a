package gradus.cli.matmul;

import gradus.core.BadInputException;
import gradus.core.files.LoadedMatrix;
import gradus.core.files.MatrixFiles;
import gradus.core.files.ReadOptions;
import gradus.core.files.ReadOptions.Decimal;
import gradus.core.files.ReadOptions.Labels;
import gradus.core.matmul.Matrix;
import gradus.core.matmul.Operand;
import gradus.core.matmul.SeededMatrix;
import gradus.core.matmul.Shape;
import gradus.formats.RoundingLoss;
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

    record Operands(Operand a, Operand b, List<RoundingLoss> losses) {}

    /** Refuses options that contradict each other. */
    Operands read(Consumer<String> notes) {
        if (files.size() == 1) {
            throw new BadInputException("Give two files, A and B, or else --size for random inputs.");
        }
        if (!files.isEmpty() && size != null) {
            throw new BadInputException("Give either two files or --size, not both.");
        }
        Shape shape = Objects.requireNonNullElse(size, defaultSize);
        return files.isEmpty()
                ? new Operands(SeededMatrix.a(shape, seed), SeededMatrix.b(shape, seed), List.of())
                : readFiles(notes);
    }

    private Operands readFiles(Consumer<String> notes) {
        LoadedMatrix first = MatrixFiles.load(files.getFirst(), options(0).withVectorAsRow(), notes);
        LoadedMatrix second = MatrixFiles.load(files.getLast(), options(1), notes);
        Matrix a = first.matrix(), b = second.matrix();
        if (a.cols() != b.rows()) {
            throw new BadInputException(
                    files.getFirst() + " is " + a.rows() + "x" + a.cols() + " and " + files.getLast()
                            + " is " + b.rows() + "x" + b.cols()
                            + ", but the first must have as many columns as the second has rows.");
        }
        return new Operands(a, b, List.of(first.loss(), second.loss()));
    }

    private ReadOptions options(int file) {
        return ReadOptions.DEFAULT
                .withHeader(forFile(file, "--header", header))
                .withIndex(forFile(file, "--index", index))
                .withDecimal(forFile(file, "--decimal", decimal));
    }

    private static <T> T forFile(int file, String option, List<T> values) {
        if (values.isEmpty() || values.size() > 2) {
            throw new BadInputException(option + " takes one value for both files, or two: one for A and one for B.");
        }
        return file == 0 ? values.getFirst() : values.getLast();
    }
}
