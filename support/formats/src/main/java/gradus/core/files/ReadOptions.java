package gradus.core.files;

import gradus.core.matmul.Matrix;
import java.nio.file.Path;
import java.util.function.Consumer;

/** What a file cannot say about itself. Start from {@link #DEFAULT}; each {@code with} method returns a copy. */
public record ReadOptions(Labels header, Labels index, Decimal decimal, boolean vectorAsRow) {
    /** Refuses text that can be read in two ways, and takes a one-dimensional array as a column, not a row. */
    public static final ReadOptions DEFAULT = new ReadOptions(Labels.AUTO, Labels.AUTO, Decimal.AUTO, false);

    /** Whether a row or a column of delimited text holds labels instead of values. */
    public enum Labels {
        AUTO,
        YES,
        NO
    }

    /** The mark before a number's fraction in delimited text. The other mark may group thousands. */
    public enum Decimal {
        AUTO,
        POINT,
        COMMA
    }

    /** Whether the table's first row names the columns ({@code --header}). */
    public ReadOptions withHeader(Labels header) {
        return new ReadOptions(header, index, decimal, vectorAsRow);
    }

    /** Whether the table's first column names the rows ({@code --index}). */
    public ReadOptions withIndex(Labels index) {
        return new ReadOptions(header, index, decimal, vectorAsRow);
    }

    /** The decimal mark ({@code --decimal}). */
    public ReadOptions withDecimal(Decimal decimal) {
        return new ReadOptions(header, index, decimal, vectorAsRow);
    }

    /** A file's vector, which was read as a column, in the direction that these options want. */
    Matrix orient(Path file, Matrix column, Consumer<String> notes) {
        notes.accept(file + ": read its one dimension as a " + (vectorAsRow ? "row." : "column."));
        return vectorAsRow ? new Matrix(1, column.rows(), column.values()) : column;
    }
}
