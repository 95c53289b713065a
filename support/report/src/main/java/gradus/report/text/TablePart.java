package gradus.report.text;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Some columns of a table, few enough for a sheet of paper. Widths are in ems, and are estimated generously. */
record TablePart(List<String> headings, List<List<String>> rows, List<Boolean> numeric) {
    /** A wider column of text wraps. */
    static final double WIDEST_COLUMN = 15;

    /** The space on both sides of a column together. */
    static final double PADDING = 0.8;

    /**
     * Deals the columns out to as many parts as it takes. Each later part repeats the column that names the rows, and
     * all get row numbers if those names are not distinct.
     */
    static List<TablePart> split(Table table, double width) {
        TablePart whole = new TablePart(table.headings(), table.rows(), table.numeric());
        List<Integer> all = IntStream.range(0, table.headings().size()).boxed().toList();
        if (whole.width(all) <= width) {
            return List.of(whole);
        }
        int name = Math.max(0, table.headings().indexOf("variant"));
        boolean distinct =
                table.rows().stream().map(row -> row.get(name)).distinct().count()
                        == table.rows().size();
        TablePart numbered = whole.withRowNumbers();
        List<Integer> keys = distinct ? List.of() : List.of(all.size());
        List<List<Integer>> parts = new ArrayList<>(List.of(new ArrayList<>(keys)));
        for (int column : all) {
            if (numbered.width(parts.getLast()) + numbered.width(column) + PADDING > width) {
                parts.add(new ArrayList<>(keys));
                parts.getLast().add(name);
            }
            if (!parts.getLast().contains(column)) {
                parts.getLast().add(column);
            }
        }
        return parts.stream().map(numbered::only).toList();
    }

    /** A heading breaks between its words, so only its longest word counts. */
    double width(int column) {
        Stream<String> texts = Stream.concat(
                Stream.of(headings.get(column).split(" ", -1)), rows.stream().map(row -> row.get(column)));
        return Math.min(WIDEST_COLUMN, texts.mapToDouble(TablePart::width).max().orElseThrow());
    }

    static double width(String text) {
        return text.chars()
                .mapToDouble(letter -> " .,:;()ijlft".indexOf(letter) >= 0
                        ? 0.39
                        : Character.isDigit(letter)
                                        || (letter >= 'a' && letter <= 'z' && letter != 'm' && letter != 'w')
                                ? 0.56
                                : "MW".indexOf(letter) >= 0 ? 1.03 : 0.84)
                .sum();
    }

    private double width(List<Integer> columns) {
        return columns.stream().mapToDouble(column -> width(column) + PADDING).sum();
    }

    private TablePart withRowNumbers() {
        List<List<String>> numbered = IntStream.range(0, rows.size())
                .mapToObj(i -> with(rows.get(i), Integer.toString(i + 1)))
                .toList();
        return new TablePart(with(headings, "row"), numbered, with(numeric, true));
    }

    private TablePart only(List<Integer> columns) {
        return new TablePart(
                columns.stream().map(headings::get).toList(),
                rows.stream()
                        .map(row -> columns.stream().map(row::get).toList())
                        .toList(),
                columns.stream().map(numeric::get).toList());
    }

    private static <T> List<T> with(List<T> list, T last) {
        return Stream.concat(list.stream(), Stream.of(last)).toList();
    }
}
