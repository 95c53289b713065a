package gradus.core.matmul;

import java.util.List;
import java.util.Optional;

/** The two smallest cells of C, in the order that {@link CellKey} defines. A 1×1 product has no second. */
public record Minima(Cell first, Optional<Cell> second) {

    /** Decodes two keys of a C with {@code n} columns. The second may be {@link CellKey#NONE}. */
    public static Minima ofKeys(long first, long second, int n) {
        if (first == CellKey.NONE) {
            throw new IllegalStateException("no cell was offered to the search");
        }
        return new Minima(cell(first, n), second == CellKey.NONE ? Optional.empty() : Optional.of(cell(second, n)));
    }

    /** One or two cells, the smallest first. */
    public List<Cell> cells() {
        return second.map(cell -> List.of(first, cell)).orElseGet(() -> List.of(first));
    }

    @Override
    public String toString() {
        return first + second.map(cell -> " and " + cell).orElse("");
    }

    private static Cell cell(long key, int n) {
        return new Cell(CellKey.value(key), CellKey.index(key) / n, CellKey.index(key) % n);
    }
}
