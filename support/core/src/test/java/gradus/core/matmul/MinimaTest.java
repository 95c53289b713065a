package gradus.core.matmul;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;

class MinimaTest {
    private static final float NEGATIVE_NAN = Float.intBitsToFloat(-1);

    @Provide
    Arbitrary<List<Float>> cells() {
        Arbitrary<Float> awkward = Arbitraries.of(
                0f, -0f, 1f, -1f, Float.NaN, NEGATIVE_NAN, Float.POSITIVE_INFINITY, Float.NEGATIVE_INFINITY);
        return Arbitraries.oneOf(awkward, Arbitraries.integers().map(Float::intBitsToFloat))
                .list()
                .ofMinSize(1)
                .ofMaxSize(12);
    }

    @Property(seed = "1", tries = 500)
    void everySearchAgreesWithSorting(@ForAll("cells") List<Float> cells, @ForAll long seed) {
        int n = cells.size();
        float[] values = new float[n];
        List<Integer> order = new ArrayList<>(IntStream.range(0, n).boxed().toList());
        Collections.shuffle(order, new Random(seed));
        TwoSmallest alone = new TwoSmallest();
        List<TwoSmallest> workers = List.of(new TwoSmallest(), new TwoSmallest(), new TwoSmallest());
        for (int index : order) {
            values[index] = cells.get(index);
            alone.offer(values[index], index);
            workers.get(index % 3).offer(values[index], index);
        }
        AtomicTwoSmallest merged = new AtomicTwoSmallest();
        workers.forEach(merged::merge);
        AtomicTwoSmallest ofTasks = new AtomicTwoSmallest();
        for (int index : order) {
            TwoSmallest task = ofTasks.newLocal();
            task.offer(values[index], index);
            ofTasks.merge(task);
        }

        List<Cell> sorted = IntStream.range(0, n)
                .mapToObj(index -> new Cell(values[index] + 0f, 0, index))
                .sorted(Comparator.comparingDouble(Cell::value))
                .limit(2)
                .toList();
        assertThat(alone.minima(n).cells()).isEqualTo(sorted);
        assertThat(merged.minima(n).cells()).isEqualTo(sorted);
        assertThat(ofTasks.minima(n).cells()).isEqualTo(sorted);
        assertThat(Product.of(new Matrix(1, n, values)).rescan().cells()).isEqualTo(sorted);
    }

    @Example
    void zerosTieAndNaNComesLast() {
        TwoSmallest search = new TwoSmallest();
        search.offerRange(new float[] {NEGATIVE_NAN, 0f, -0f, Float.POSITIVE_INFINITY}, 0, 4);
        assertThat(search.minima(2)).hasToString("0.0 at (0, 1) and 0.0 at (1, 0)");
    }

    @Example
    void theLastPossibleCellIsNoEmptySlot() {
        long key = CellKey.of(Float.NaN, Matrix.MAX_CELLS - 1);
        assertThat(CellKey.less(key, CellKey.NONE)).isTrue();
        assertThat(CellKey.index(key)).isEqualTo(Matrix.MAX_CELLS - 1);
    }

    @Example
    void contendingThreadsLoseNoKey() {
        AtomicTwoSmallest shared = new AtomicTwoSmallest();
        IntStream.range(0, 200_000).parallel().forEach(index -> shared.offerKey(CellKey.of(-index, index)));
        assertThat(shared.minima(1000).cells())
                .containsExactly(new Cell(-199_999, 199, 999), new Cell(-199_998, 199, 998));
    }
}
