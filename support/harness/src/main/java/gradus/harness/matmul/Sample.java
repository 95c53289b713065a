package gradus.harness.matmul;

import gradus.core.matmul.Cell;
import gradus.core.matmul.Minima;
import gradus.core.matmul.Shape;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.IntStream;

/**
 * The cells of C that get compared with the reference, in blocks small enough for the cache: all of a small product,
 * and a few whole rows and columns of a large one, which costs O(n²).
 */
record Sample(List<Block> blocks, boolean complete) {
    /** A reference of this many operations takes a tenth of a second. */
    private static final double COMPLETE_FLOPS = 2e8;

    private static final int RANDOM_LINES = 6;
    private static final int BLOCK_ROWS = 64;
    private static final int BLOCK_COLS = 1024;

    /** The cells where some rows meet some columns. */
    record Block(Lines rows, Lines cols) {}

    /** Row or column numbers, made on demand since a long thin C has millions of blocks. */
    interface Lines {
        int[] indices();
    }

    /** The last lines, where ragged edges are, those of the minima, and some that no variant can predict. */
    static Sample of(Shape shape, Minima minima) {
        if (shape.flops() <= COMPLETE_FLOPS || Math.min(shape.m(), shape.n()) <= 2 * RANDOM_LINES) {
            return new Sample(cross(all(shape.m(), BLOCK_ROWS), all(shape.n(), BLOCK_COLS)), true);
        }
        Lines rows = some(shape.m(), minima.cells().stream().mapToInt(Cell::row));
        Lines cols = some(shape.n(), minima.cells().stream().mapToInt(Cell::col));
        List<Block> blocks = cross(List.of(rows), all(shape.n(), BLOCK_COLS));
        blocks.addAll(cross(all(shape.m(), BLOCK_ROWS), List.of(cols)));
        return new Sample(blocks, false);
    }

    static Sample row(Shape shape, int row) {
        return new Sample(cross(List.of(() -> new int[] {row}), all(shape.n(), BLOCK_COLS)), false);
    }

    private static Lines some(int count, IntStream wanted) {
        IntStream random = ThreadLocalRandom.current().ints(RANDOM_LINES, 0, count);
        int[] lines = IntStream.concat(IntStream.concat(wanted, random), IntStream.of(count - 1))
                .distinct()
                .sorted()
                .toArray();
        return () -> Arrays.copyOf(lines, lines.length);
    }

    private static List<Lines> all(int count, int perBlock) {
        return IntStream.range(0, Math.ceilDiv(count, perBlock))
                .map(block -> block * perBlock)
                .<Lines>mapToObj(from -> () -> IntStream.range(from, from + Math.min(perBlock, count - from))
                        .toArray())
                .toList();
    }

    private static List<Block> cross(List<Lines> rowGroups, List<Lines> colGroups) {
        List<Block> blocks = new ArrayList<>();
        rowGroups.forEach(rows -> colGroups.forEach(cols -> blocks.add(new Block(rows, cols))));
        return blocks;
    }
}
