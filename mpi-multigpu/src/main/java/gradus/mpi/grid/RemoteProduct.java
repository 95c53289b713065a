package gradus.mpi.grid;

import static gradus.mpi.grid.RankJob.VERIFICATION;

import gradus.core.matmul.Cell;
import gradus.core.matmul.Minima;
import gradus.core.matmul.Product;
import gradus.ranks.launch.RankGroup;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Puts a checker's questions to the ranks, each of which answers for its own block. Any thread may ask. */
record RemoteProduct(RankGroup<MatmulRank> ranks, Grid grid) implements Product {
    /** Not by key, so that the rescan shares nothing with the search. Float.compare puts NaN last. */
    private static final Comparator<Cell> ORDER = Comparator.<Cell>comparingDouble(Cell::value)
            .thenComparingInt(Cell::row)
            .thenComparingInt(Cell::col);

    @Override
    public float[] gather(int[] rows, int[] cols) {
        List<float[]> found = ranks.call(VERIFICATION, rank -> {
            Submatrix block = rank.place().blockOfC();
            return rank.block()
                    .gather(within(rows, block.firstRow(), block.rows()), within(cols, block.firstCol(), block.cols()));
        });
        float[] cells = new float[rows.length * cols.length];
        for (int rank = 0; rank < grid.size(); rank++) {
            Submatrix block = grid.block(rank);
            int[] is = positions(rows, block.firstRow(), block.rows()).toArray();
            int[] js = positions(cols, block.firstCol(), block.cols()).toArray();
            for (int at = 0; at < is.length * js.length; at++) {
                cells[is[at / js.length] * cols.length + js[at % js.length]] = found.get(rank)[at];
            }
        }
        return cells;
    }

    @Override
    public long[] times(long[] x) {
        List<long[]> parts = ranks.callEach(VERIFICATION, number -> {
            Submatrix block = grid.block(number);
            long[] part = Arrays.copyOfRange(x, block.firstCol(), block.firstCol() + block.cols());
            return rank -> rank.block().times(part);
        });
        long[] sums = new long[grid.shape().m()];
        for (int rank = 0; rank < grid.size(); rank++) {
            int firstRow = grid.block(rank).firstRow();
            for (int i = 0; i < parts.get(rank).length; i++) {
                sums[firstRow + i] += parts.get(rank)[i];
            }
        }
        return sums;
    }

    @Override
    public Minima rescan() {
        List<Cell[]> candidates = ranks.call(VERIFICATION, rank -> {
            Submatrix block = rank.place().blockOfC();
            return rank.block().rescan().cells().stream()
                    .map(cell -> new Cell(cell.value(), block.firstRow() + cell.row(), block.firstCol() + cell.col()))
                    .toArray(Cell[]::new);
        });
        List<Cell> sorted =
                candidates.stream().flatMap(Stream::of).sorted(ORDER).toList();
        return new Minima(sorted.getFirst(), sorted.stream().skip(1).findFirst());
    }

    /** The positions of those indices that lie among so many from {@code first} on. */
    private static IntStream positions(int[] indices, int first, int count) {
        return IntStream.range(0, indices.length).filter(i -> indices[i] >= first && indices[i] - first < count);
    }

    /** Those indices themselves, counted from {@code first}. */
    private static int[] within(int[] indices, int first, int count) {
        return positions(indices, first, count).map(i -> indices[i] - first).toArray();
    }
}
