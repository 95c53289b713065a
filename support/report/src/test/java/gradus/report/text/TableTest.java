package gradus.report.text;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class TableTest {
    private static final Table TABLE = Table.of(
            "50% of_it",
            List.of("name", "unused", "share"),
            List.of(
                    List.of("=A1|<b>*x*", "", "-1.5"),
                    List.of("[\\input{a}] & $~^#--", "", "2e-07"),
                    List.of("a,\"b\"")),
            List.of("<i>note"));

    @Test
    void csvQuotesTextAndDisarmsFormulasButLeavesNumbers() {
        assertThat(TABLE.csv()).isEqualToNormalizingNewlines("""
                name,share
                '=A1|<b>*x*,-1.5
                [\\input{a}] & $~^#--,2e-07
                "a,""b\""",
                """);
    }

    @Test
    void markdownEscapesItsMarkup() {
        assertThat(TABLE.markdown()).isEqualTo("""
                **50% of\\_it**

                | name | share |
                |---|---:|
                | =A1\\|\\<b\\>\\*x\\* | -1.5 |
                | \\[\\\\input{a}\\] \\& \\$\\~^\\#-- | 2e-07 |
                | a,"b" |  |

                \\<i\\>note
                """);
    }

    @Test
    void aWideTableIsSplitIntoPartsThatEachNameTheirRows() {
        List<String> headings = Stream.concat(
                        Stream.of("variant"), IntStream.range(0, 20).mapToObj(i -> "time" + i))
                .toList();
        List<String> row = Stream.concat(
                        Stream.of("naive"), IntStream.range(0, 20).mapToObj(i -> "1000." + i))
                .toList();
        List<TablePart> parts = TablePart.split(Table.of("", headings, List.of(row, row), List.of()), 38);

        assertThat(parts)
                .hasSize(3)
                .allSatisfy(part -> assertThat(part.rows().getLast()).startsWith("2", "naive"));
        assertThat(parts.stream()
                        .flatMap(part -> part.rows().getFirst().stream().skip(2)))
                .containsExactlyElementsOf(row.subList(1, 21));
    }

    @Test
    void latexEscapesItsMarkup() {
        assertThat(TABLE.latex().lines())
                .containsSubsequence(
                        "\\caption{50\\% of\\_it}\\smallskip",
                        "\\begin{tabular}{lr}",
                        "=A1\\textbar{}\\textless{}b\\textgreater{}{*}x{*} & -1.5 \\\\",
                        "{[}\\textbackslash{}input\\{a\\}] \\& \\$\\textasciitilde{}\\textasciicircum{}\\#{-}- & 2e-07 \\\\",
                        "\\par \\textless{}i\\textgreater{}note");
    }
}
