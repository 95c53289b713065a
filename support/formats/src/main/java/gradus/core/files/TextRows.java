package gradus.core.files;

import de.siegmar.fastcsv.reader.AbstractBaseCsvCallbackHandler;
import de.siegmar.fastcsv.reader.CommentStrategy;
import de.siegmar.fastcsv.reader.CsvParseException;
import de.siegmar.fastcsv.reader.CsvReader;
import gradus.core.BadInputException;
import gradus.core.Memory;
import gradus.formats.InputFile;
import java.io.Closeable;
import java.io.FilterReader;
import java.io.IOException;
import java.io.Reader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Iterator;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The records of a text file, one at a time, without its blank lines and comments. */
final class TextRows implements Closeable {
    /** As a separator, any run of spaces and tabs. */
    static final char WHITESPACE = ' ';

    /** Begins with #, yet is no comment: a spreadsheet's error value, or a column that is named #. */
    private static final Pattern CELL_WITH_HASH = Pattern.compile(TableLayout.ERROR_VALUE + "|#(?=[,;]|\\t.*\\t)");

    /** Octave's own format lists sparse, diagonal and 3-D values in ways that would pass for another matrix. */
    private static final Pattern OCTAVE_SPECIAL =
            Pattern.compile("# (ndims: \\d+|type: .*(sparse|diagonal|permutation|range|complex|cell|struct).*)");

    private static final int CELLS_PER_HEAP_CHECK = 1 << 18;
    private static final long BYTES_PER_CELL = 100;

    private final Path file;
    private final char separator;
    private final char commentMark;
    private final CsvReader<TextRow> csv;
    private final Iterator<TextRow> records;
    private long line;
    private long comments;
    private boolean octave;
    private int octaveVariables;

    TextRows(Path file, char separator, char commentMark) throws IOException {
        this.file = file;
        this.separator = separator;
        this.commentMark = commentMark;
        this.csv = CsvReader.builder()
                .fieldSeparator(separator)
                .commentCharacter(commentMark)
                .commentStrategy(CommentStrategy.READ)
                .allowExtraFields(true)
                .allowMissingFields(true)
                .trimWhitespacesAroundQuotes(separator != WHITESPACE && separator != '\t')
                .build(
                        new RowBuilder(),
                        separator == WHITESPACE ? new TabsAsSpaces(InputFile.text(file)) : InputFile.text(file));
        this.records = csv.iterator();
    }

    /** The file's first characters. */
    static String beginning(Path file) throws IOException {
        try (Reader in = InputFile.text(file)) {
            char[] text = new char[4096];
            return new String(text, 0, Math.max(0, in.read(text)));
        }
    }

    /** Null at the end of the file. */
    @Nullable
    TextRow next() {
        try {
            while (records.hasNext()) {
                TextRow row = records.next();
                if (row.size() > 1 || !row.isEmpty()) {
                    return row;
                }
            }
            return null;
        } catch (CsvParseException e) {
            if (e.getCause() instanceof BadInputException refusal) {
                throw refusal;
            }
            throw new BadInputException(
                    file + ", line " + line + ": a quote is out of place, or a cell never ends. Correct the line.", e);
        }
    }

    /** The comment lines passed so far. */
    long comments() {
        return comments;
    }

    @Override
    public void close() throws IOException {
        csv.close();
    }

    /** Read as a table, the entries under such a banner would pass for a matrix of three columns. */
    private void requireNoBanner(String comment) {
        if (commentMark != '%' && MatrixMarket.isBanner(comment)) {
            throw new BadInputException(file + ", line " + line + ": a Matrix Market banner stands among other lines."
                    + " Make the banner the file's first line.");
        }
    }

    private final class RowBuilder extends AbstractBaseCsvCallbackHandler<TextRow> {
        private List<String> cells = new ArrayList<>();
        private BitSet quoted = new BitSet();

        @Override
        protected void handleBegin(long startingLine) {
            line = startingLine;
            cells = new ArrayList<>();
            quoted = new BitSet();
        }

        @Override
        protected void handleField(int index, char[] text, int offset, int length, boolean inQuotes) {
            if (length == 0 && !inQuotes && separator == WHITESPACE) {
                return;
            }
            if (inQuotes) {
                quoted.set(cells.size());
            }
            cells.add(new String(text, offset, length).strip());
            if (cells.size() % CELLS_PER_HEAP_CHECK == 0) {
                String what = file + ", line " + line + ": to read on after " + cells.size() + " cells";
                Memory.requireHeap(what, 2 * CELLS_PER_HEAP_CHECK * BYTES_PER_CELL);
            }
        }

        @Override
        protected void handleComment(char[] text, int offset, int length) {
            String comment = commentMark + new String(text, offset, length);
            if (CELL_WITH_HASH.matcher(comment).lookingAt() && !comment.matches("#+")) {
                cells = List.of(comment.split(Pattern.quote(String.valueOf(separator)), -1));
                return;
            }
            requireNoBanner(comment);
            comments++;
            octave |= comment.startsWith("# Created by Octave");
            octaveVariables += comment.startsWith("# name: ") ? 1 : 0;
            if (octave
                    && (octaveVariables > 1 || OCTAVE_SPECIAL.matcher(comment).matches())) {
                throw new BadInputException(file + ", line " + line + ": Octave saved something other than one full"
                        + " real matrix. Use csvwrite(file, full(A)).");
            }
        }

        @Override
        protected TextRow buildRecord() {
            if (cells.size() == 1 && quoted.get(0) && cells.getFirst().isEmpty()) {
                cells = List.of("NA"); // How pandas keeps a lone gap from being a blank line.
            } else if (!cells.isEmpty() && !quoted.get(0) && cells.getFirst().startsWith("%")) {
                requireNoBanner(cells.getFirst());
                comments++;
                cells = List.of();
            }
            return new TextRow(file, line, cells, quoted);
        }
    }

    private static final class TabsAsSpaces extends FilterReader {
        TabsAsSpaces(Reader in) {
            super(in);
        }

        @Override
        public int read(char[] text, int offset, int length) throws IOException {
            int count = in.read(text, offset, length);
            for (int i = offset; i < offset + count; i++) {
                text[i] = text[i] == '\t' ? ' ' : text[i];
            }
            return count;
        }
    }
}
