package gradus.cuda.splitk;

import static java.util.stream.Collectors.joining;

import gradus.core.matmul.Shape;
import java.util.Arrays;
import java.util.Map;

/**
 * The tiles for which splitk.cu can be compiled, and what each costs. The largest is the pipeline of pipelined.cu, and
 * the others are those of narrow.cuh. The costs are fitted to an H200, on 93 shapes.
 */
enum SplitKTile {
    // A block's rows, columns and step along k; a thread's rows and columns; the threads of a block; the blocks that a
    // multiprocessor holds; and the share of its peak that their arithmetic reaches.
    T1X1(1, 1, 2048, 1, 1, 128, 4, 0.03),
    T8X1(8, 1, 512, 4, 1, 128, 4, 0.12),
    T16X4(16, 4, 256, 2, 4, 128, 3, 0.30),
    T32X4(32, 4, 128, 4, 4, 128, 3, 0.46),
    T8X8(8, 8, 256, 2, 4, 128, 4, 0.29),
    T32X8(32, 8, 128, 4, 8, 128, 3, 0.43),
    T16X16(16, 16, 128, 4, 4, 256, 2, 0.65),
    T32X16(32, 16, 128, 4, 8, 256, 2, 0.62),
    T128X16(128, 16, 16, 4, 4, 128, 5, 0.57),
    T4X32(4, 32, 128, 4, 4, 128, 4, 0.34),
    T16X32(16, 32, 128, 4, 8, 256, 2, 0.61),
    T32X32(32, 32, 64, 8, 8, 128, 3, 0.67),
    T8X64(8, 64, 64, 8, 4, 128, 4, 0.59),
    T16X64(16, 64, 64, 8, 8, 128, 3, 0.67),
    T40X64(40, 64, 32, 10, 8, 128, 3, 0.69),
    T64X64(64, 64, 32, 8, 8, 128, 3, 0.70),
    T4X128(4, 128, 32, 4, 4, 128, 4, 0.36),
    T16X128(16, 128, 16, 4, 4, 128, 5, 0.70),
    PIPELINE(64, 128, 16, 8, 8, 128, 4, 0.79);

    /** The multiply-adds of an H100's multiprocessor in one cycle. */
    static final int LANES = 128;

    // What other work costs, in multiply-adds.
    private static final double WORD_COPY = 4.3;
    private static final double TEAM_SUM = 16;
    private static final double CELL = 28;

    private static final double LINE_CYCLES = 0.6;

    /** MOST_TERMS of longsum.cuh. */
    private static final int MOST_TERMS = 4096;

    final int rows;
    final int cols;
    final int depth;
    final int residentBlocks;
    private final int threadRows;
    private final int threadCols;
    private final int threads;
    private final double efficiency;

    SplitKTile(
            int rows,
            int cols,
            int depth,
            int threadRows,
            int threadCols,
            int threads,
            int residentBlocks,
            double efficiency) {
        this.rows = rows;
        this.cols = cols;
        this.depth = depth;
        this.threadRows = threadRows;
        this.threadCols = threadCols;
        this.threads = threads;
        this.residentBlocks = residentBlocks;
        this.efficiency = efficiency;
    }

    /** What splitk.cu must be told. */
    Map<String, String> macros(Shape shape) {
        int a = floatsPerCopy(shape.k()), b = floatsPerCopy(shape.n());
        String type = this == PIPELINE
                ? template("Pipeline", rows, cols, threadRows, threadCols, b)
                : template("Narrow", rows, cols, depth, threadRows, threadCols, threads, a, b);
        return Map.of("TILE", type, "BLOCKS", Integer.toString(residentBlocks));
    }

    /** A tile of one column reads B as a vector. */
    boolean suits(Shape shape) {
        return cols > 1 || shape.n() == 1;
    }

    long count(Shape shape) {
        return (long) Math.ceilDiv(shape.m(), rows) * Math.ceilDiv(shape.n(), cols);
    }

    /** The most steps in a part, so that no sum grows too long to be accurate. The pipeline sees to that itself. */
    int mostSteps() {
        return this == PIPELINE ? Integer.MAX_VALUE : MOST_TERMS * teams() / depth;
    }

    /** The cycles of one step of one block. */
    double stepCycles(Shape shape) {
        int n = shape.n();
        // Rows that are not aligned are copied word by word. The pipeline copies A like that in any case.
        int wordsOfA = shape.k() % 4 != 0 && this != PIPELINE ? rows : 0;
        // Rows of B that start in the middle of a 32-byte sector cost about as much.
        int wordsOfB = cols > 1 && n % (n > cols ? 8 : 4) != 0 ? cols : 0;
        // Memory comes in lines of 32 floats, and a tile may use only part of those that it takes from a row of B.
        double wastedLines = n <= cols ? 0 : Math.max(0, 1 - cols / 32.0) + (n % 32 != 0 ? 1 : 0);
        return depth
                * ((rows * cols / efficiency + WORD_COPY * (wordsOfA + wordsOfB)) / LANES + LINE_CYCLES * wastedLines);
    }

    /** The cycles of adding the teams' sums, and of storing and searching the cells. */
    double finishCycles() {
        return (TEAM_SUM * teams() + CELL) * rows * cols / LANES;
    }

    private static String template(String name, int... arguments) {
        return Arrays.stream(arguments).mapToObj(Integer::toString).collect(joining(", ", name + "<", ">"));
    }

    private int teams() {
        return threads * threadRows * threadCols / (rows * cols);
    }

    /** Rows start on a multiple of 16 bytes only if their length is a multiple of 4. */
    private static int floatsPerCopy(int rowLength) {
        return rowLength % 4 == 0 ? 4 : 1;
    }
}
