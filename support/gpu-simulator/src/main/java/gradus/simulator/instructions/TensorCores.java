package gradus.simulator.instructions;

import gradus.simulator.machine.Access;
import gradus.simulator.machine.Fault.Kind;
import gradus.simulator.machine.Frame;
import gradus.simulator.machine.Operation;
import gradus.simulator.machine.Undefined;
import gradus.simulator.machine.Warp;
import gradus.simulator.math.FloatFormat;
import gradus.simulator.math.MissingInstructionException;
import gradus.simulator.ptx.PtxType;
import gradus.simulator.ptx.Statement;
import java.util.List;

/**
 * {@code ldmatrix} and {@code mma.sync}. A warp holds a matrix as tiles of 8 rows, one tile in each register: lanes 4r
 * to 4r + 3 have row r, from left to right.
 */
final class TensorCores {
    private static final int TILE_ROWS = 8;
    private static final int ROW_LANES = 4;
    private static final int ROW_BYTES = 16;
    private static final int M = 16;

    private TensorCores() {}

    /** Lane 8t + r gives the address of row r of tile t. With {@code .trans}, the tile's 16-bit cells are transposed. */
    static Operation loadMatrices(Statement s, Operands operands) {
        if (!s.has("m8n8")) {
            throw new MissingInstructionException();
        }
        int[] to = operands.registers(s.members(0));
        boolean transposes = s.has("trans");
        Access access = operands.access(s, s.space(), 1, ROW_BYTES, Access.Order.PLAIN, Access.Verb.READS);
        return (warp, lanes) -> {
            requireWholeWarp(warp, lanes);
            int[] words = new int[Warp.LANES * ROW_LANES], origins = new int[words.length];
            int rows = -1 >>> (Warp.LANES - TILE_ROWS * to.length);
            warp.block.launch.memory.request(warp, access, rows, (region, offsets, served) -> {
                warp.block.races.read(warp, access, region, offsets, served);
                for (int i = 0; i < words.length; i++) {
                    if ((served >> (i / ROW_LANES) & 1) != 0) {
                        int offset = offsets[i / ROW_LANES] + i % ROW_LANES * Integer.BYTES;
                        words[i] = (int) region.read(offset, Integer.BYTES);
                        origins[i] = region.undefined(offset);
                    }
                }
            });
            for (int tile = 0; tile < to.length; tile++) {
                int undefined = 0, origin = 0;
                for (int lane = 0; lane < Warp.LANES; lane++) {
                    int low = tile * Warp.LANES + (transposes ? lane % 4 * 2 * ROW_LANES + lane / 8 : lane);
                    int high = transposes ? low + ROW_LANES : low, shift = lane / 4 % 2 * 16;
                    warp.frame().registers[to[tile] + lane] =
                            transposes ? (words[low] >> shift & 0xffff) | words[high] >> shift << 16 : words[low];
                    int why = Math.max(origins[low], origins[high]);
                    undefined |= why != 0 ? 1 << lane : 0;
                    origin = Math.max(origin, why);
                }
                warp.frame().written(to[tile], -1, undefined, Undefined.readAt(origin, warp.line()));
            }
        };
    }

    /**
     * D = A·B + C for 16 x 8 cells of float32. The sum is made in float64 and then cut toward zero. A tensor core also
     * cuts each term, so its last bits may differ.
     */
    static Operation multiply(Statement s, Operands operands) {
        List<PtxType> types = s.types();
        if (s.oneOf("m16n8k16", "m16n8k8", "m16n8k4").isEmpty()
                || s.has("sp")
                || types.size() != 4
                || types.getFirst() != PtxType.F32
                || types.getLast() != PtxType.F32) {
            throw new MissingInstructionException();
        }
        int[] d = operands.registers(s.members(0));
        int[] a = operands.sources(s, 1), b = operands.sources(s, 2), c = operands.sources(s, 3);
        FloatFormat format = FloatFormat.of(types.get(1));
        int perRegister = Integer.SIZE / types.get(1).bits();
        return (warp, lanes) -> {
            requireWholeWarp(warp, lanes);
            Frame frame = warp.frame();
            Lines rows = new Lines(frame, a, M, format, perRegister);
            Lines columns = new Lines(frame, b, TILE_ROWS, format, perRegister);
            for (int i = 0; i < d.length; i++) {
                int undefined = frame.undefinedLanes(c[i]), origin = frame.origin(c[i]);
                for (int lane = 0; lane < Warp.LANES; lane++) {
                    int row = lane / ROW_LANES + i / 2 * TILE_ROWS, column = lane % ROW_LANES * 2 + i % 2;
                    double[] x = rows.values[row], y = columns.values[column];
                    double sum = FloatFormat.F32.value(frame.registers[c[i] + lane]);
                    for (int k = 0; k < x.length; k++) {
                        sum += x[k] * y[k];
                    }
                    frame.registers[d[i] + lane] = FloatFormat.F32.truncated(sum);
                    int why = Math.max(rows.origins[row], columns.origins[column]);
                    undefined |= why != 0 ? 1 << lane : 0;
                    origin = why != 0 ? why : origin;
                }
                frame.written(d[i], -1, undefined, origin);
            }
        };
    }

    /** The rows of A or the columns of B, gathered from the lanes, and why each has garbage in it, if it has. */
    private static final class Lines {
        final double[][] values;
        final int[] origins;

        Lines(Frame frame, int[] tiles, int count, FloatFormat format, int perRegister) {
            int down = count / TILE_ROWS;
            values = new double[count][tiles.length / down * ROW_LANES * perRegister];
            origins = new int[count];
            for (int tile = 0; tile < tiles.length; tile++) {
                for (int lane = 0; lane < Warp.LANES; lane++) {
                    int line = tile % down * TILE_ROWS + lane / ROW_LANES;
                    int k = (tile / down * ROW_LANES + lane % ROW_LANES) * perRegister;
                    for (int i = 0; i < perRegister; i++) {
                        values[line][k + i] = format.value(frame.registers[tiles[tile] + lane] >> (16 * i));
                    }
                    if ((frame.undefinedLanes(tiles[tile]) >> lane & 1) != 0) {
                        origins[line] = frame.origin(tiles[tile]);
                    }
                }
            }
        }
    }

    private static void requireWholeWarp(Warp warp, int lanes) {
        if (lanes != -1) {
            throw warp.fault(
                    Kind.DIVERGENT_BARRIER, ~lanes, "is missing from an instruction that needs its whole warp.");
        }
    }
}
