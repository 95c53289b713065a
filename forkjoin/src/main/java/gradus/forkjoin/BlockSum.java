package gradus.forkjoin;

import static gradus.simd.gemm.Lanes.LANES;
import static gradus.simd.gemm.Lanes.SPECIES;

import gradus.core.Ints;
import gradus.simd.gemm.Block;
import gradus.simd.gemm.FloatRuns;
import gradus.simd.gemm.Source;
import java.util.Arrays;
import java.util.stream.Stream;
import jdk.incubator.vector.FloatVector;

/**
 * A signed sum of one, two or four blocks of one matrix. It is never stored: it is worked out row by row as it is packed,
 * with the blocks read side by side, so that their cache misses overlap. A block counts as zero beyond its own edge.
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
record BlockSum(int rows, int cols, Addend[] addends) implements Source {

    record Addend(float sign, Block block) {}

    /** A whole matrix, padded with zeros so that it can be quartered {@code levels} times. */
    static BlockSum of(float[] matrix, int rows, int cols, int levels) {
        Addend[] whole = {new Addend(1, Block.of(matrix, rows, cols))};
        return new BlockSum(Ints.roundUp(rows, 1 << levels), Ints.roundUp(cols, 1 << levels), whole);
    }

    /** Quarter (i, j), counted from 1 as in the formulas. A quarter of a sum is the sum of the quarters. */
    BlockSum quarter(int i, int j) {
        int height = rows / 2, width = cols / 2;
        Addend[] quarters = new Addend[addends.length];
        Arrays.setAll(
                quarters,
                at -> new Addend(
                        addends[at].sign, addends[at].block.part((i - 1) * height, (j - 1) * width, height, width)));
        return new BlockSum(height, width, quarters);
    }

    BlockSum plus(BlockSum other) {
        return add(1, other);
    }

    BlockSum minus(BlockSum other) {
        return add(-1, other);
    }

    /** A lone block that needs no sign and no padding is packed straight from its array. */
    Source toSource() {
        Block first = addends[0].block;
        return addends.length == 1 && addends[0].sign == 1 && first.rows() == rows && first.cols() == cols
                ? first
                : this;
    }

    private BlockSum add(float sign, BlockSum other) {
        Stream<Addend> signed = Stream.of(other.addends).map(addend -> new Addend(sign * addend.sign, addend.block));
        return new BlockSum(
                rows, cols, Stream.concat(Stream.of(addends), signed).toArray(Addend[]::new));
    }

    @Override
    public void copyRow(int row, int col, int count, float[] into) {
        int inAll = count;
        for (Addend addend : addends) {
            inAll = row < addend.block.rows() ? Math.clamp(addend.block.cols() - col, 0, inAll) : 0;
        }
        int vectored = SPECIES.loopBound(inAll);
        Block first = addends[0].block;
        switch (addends.length) {
            case 1 -> FloatRuns.scale(addends[0].sign, first.data(), first.index(row, col), into, 0, vectored);
            case 2 -> sumTwo(first.data(), row, col, vectored, into);
            default -> sumFour(first.data(), row, col, vectored, into);
        }
        for (int j = vectored; j < count; j++) {
            into[j] = cell(row, col + j);
        }
    }

    private void sumTwo(float[] matrix, int row, int col, int count, float[] into) {
        int w = addends[0].block.index(row, col), x = addends[1].block.index(row, col);
        float wSign = addends[0].sign, xSign = addends[1].sign;
        for (int j = 0; j < count; j += LANES) {
            FloatVector.fromArray(SPECIES, matrix, w + j)
                    .mul(wSign)
                    .add(FloatVector.fromArray(SPECIES, matrix, x + j).mul(xSign))
                    .intoArray(into, j);
        }
    }

    private void sumFour(float[] matrix, int row, int col, int count, float[] into) {
        int w = addends[0].block.index(row, col), x = addends[1].block.index(row, col);
        int y = addends[2].block.index(row, col), z = addends[3].block.index(row, col);
        float wSign = addends[0].sign, xSign = addends[1].sign, ySign = addends[2].sign, zSign = addends[3].sign;
        for (int j = 0; j < count; j += LANES) {
            FloatVector.fromArray(SPECIES, matrix, w + j)
                    .mul(wSign)
                    .add(FloatVector.fromArray(SPECIES, matrix, x + j).mul(xSign))
                    .add(FloatVector.fromArray(SPECIES, matrix, y + j).mul(ySign))
                    .add(FloatVector.fromArray(SPECIES, matrix, z + j).mul(zSign))
                    .intoArray(into, j);
        }
    }

    private float cell(int row, int col) {
        float sum = 0;
        for (Addend addend : addends) {
            Block block = addend.block;
            if (row < block.rows() && col < block.cols()) {
                sum += addend.sign * block.data()[block.index(row, col)];
            }
        }
        return sum;
    }
}
