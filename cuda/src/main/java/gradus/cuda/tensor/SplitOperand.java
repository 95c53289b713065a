package gradus.cuda.tensor;

import gradus.gpu.DeviceArena;
import gradus.gpu.Struct;

/**
 * The rows of A or the columns of B on the device, as {@code struct Operand} of tiles.cuh.
 *
 * @param tiles the address of the high and low halves
 * @param lines the address of a {@code struct Line} for each row or column
 */
record SplitOperand(long tiles, long lines) implements Struct.Source {
    static final int TILE_LINES = 128;

    /** The values of k in a pair of tiles. */
    static final int STEP = 64;

    private static final int LINE_STRUCT_BYTES = 16;

    static SplitOperand allocate(DeviceArena workspace, String name, int lines, int k) {
        long tiles = workspace.allocate("The FP16 parts of " + name, bytes(lines, k));
        return new SplitOperand(tiles, tiles + tileBytes(lines, k));
    }

    static long bytes(int lines, int k) {
        return tileBytes(lines, k) + padded(lines) * LINE_STRUCT_BYTES;
    }

    /** This many rows or columns, rounded up to whole tiles. */
    static long padded(int lines) {
        return Math.ceilDiv(lines, (long) TILE_LINES) * TILE_LINES;
    }

    @Override
    public Struct toStruct() {
        return new Struct(new long[] {tiles, lines});
    }

    private static long tileBytes(int lines, int k) {
        return padded(lines) * Math.ceilDiv(k, STEP) * STEP * 2 * Short.BYTES;
    }
}
