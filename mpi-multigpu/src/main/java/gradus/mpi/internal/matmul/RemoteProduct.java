package gradus.mpi.internal.matmul;

import gradus.core.matmul.Cell;
import gradus.core.matmul.Minima;
import gradus.core.matmul.Product;
import gradus.ranks.launch.RankChannel;
import gradus.ranks.launch.RankGroup;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;

/** Puts a checker's questions to the ranks, each of which answers for its own block. Any thread may ask. */
final class RemoteProduct implements Product {
    /** Not by key, so that the rescan shares nothing with the search. Float.compare puts NaN last. */
    private static final Comparator<Cell> ORDER = Comparator.<Cell>comparingDouble(Cell::value)
            .thenComparingInt(Cell::row)
            .thenComparingInt(Cell::col);

    private final RankGroup group;
    private final Grid grid;

    RemoteProduct(RankGroup group, Grid grid) {
        this.group = group;
        this.grid = grid;
    }

    @Override
    public float[] gather(int[] rows, int[] cols) {
        float[] cells = new float[rows.length * cols.length];
        ask(Step.GATHER, (block, channel) -> {
            int[] ownRows = sendWithin(rows, block.firstRow(), block.rows(), channel);
            int[] ownCols = sendWithin(cols, block.firstCol(), block.cols(), channel);
            float[] found = new float[ownRows.length * ownCols.length];
            channel.read(MemorySegment.ofArray(found));
            for (int at = 0; at < found.length; at++) {
                cells[ownRows[at / ownCols.length] * cols.length + ownCols[at % ownCols.length]] = found[at];
            }
        });
        return cells;
    }

    static void answerGather(Product own, RankChannel caller) {
        caller.write(MemorySegment.ofArray(own.gather(readLines(caller), readLines(caller))));
    }

    @Override
    public long[] times(long[] x) {
        long[] sums = new long[grid.shape().m()];
        ask(Step.TIMES, (block, channel) -> {
            channel.write(
                    MemorySegment.ofArray(Arrays.copyOfRange(x, block.firstCol(), block.firstCol() + block.cols())));
            long[] part = new long[block.rows()];
            channel.read(MemorySegment.ofArray(part));
            synchronized (sums) {
                for (int i = 0; i < part.length; i++) {
                    sums[block.firstRow() + i] += part[i];
                }
            }
        });
        return sums;
    }

    static void answerTimes(Product own, Region block, RankChannel caller) {
        long[] x = new long[block.cols()];
        caller.read(MemorySegment.ofArray(x));
        caller.write(MemorySegment.ofArray(own.times(x)));
    }

    @Override
    public Minima rescan() {
        Queue<Cell> candidates = new ConcurrentLinkedQueue<>();
        ask(Step.RESCAN, (block, channel) -> {
            for (int left = channel.readInt(); left > 0; left--) {
                float value = Float.intBitsToFloat(channel.readInt());
                candidates.add(
                        new Cell(value, block.firstRow() + channel.readInt(), block.firstCol() + channel.readInt()));
            }
        });
        List<Cell> sorted = candidates.stream().sorted(ORDER).toList();
        return new Minima(sorted.getFirst(), sorted.stream().skip(1).findFirst());
    }

    static void answerRescan(Product own, RankChannel caller) {
        List<Cell> cells = own.rescan().cells();
        caller.writeLong(cells.size());
        for (Cell cell : cells) {
            IntStream.of(Float.floatToIntBits(cell.value()), cell.row(), cell.col())
                    .forEach(caller::writeLong);
        }
    }

    private synchronized void ask(Step step, BiConsumer<Region, RankChannel> conversation) {
        step.call(group, (rank, channel) -> {
            if (rank < grid.size()) {
                conversation.accept(grid.block(rank), channel);
            }
            return true;
        });
    }

    /** Sends the lines that cross a block, counted from its edge, and returns their places in {@code lines}. */
    private static int[] sendWithin(int[] lines, int first, int count, RankChannel channel) {
        int[] places = IntStream.range(0, lines.length)
                .filter(place -> lines[place] >= first && lines[place] - first < count)
                .toArray();
        channel.writeLong(places.length);
        channel.write(MemorySegment.ofArray(
                IntStream.of(places).map(place -> lines[place] - first).toArray()));
        return places;
    }

    private static int[] readLines(RankChannel channel) {
        int[] lines = new int[channel.readInt()];
        channel.read(MemorySegment.ofArray(lines));
        return lines;
    }
}
