package gradus.forkjoin;

import static gradus.simd.gemm.Lanes.LANES;
import static gradus.simd.gemm.Lanes.SPECIES;

import gradus.simd.gemm.Block;
import gradus.simd.gemm.FloatRuns;
import gradus.simd.gemm.Source;
import jdk.incubator.vector.FloatVector;

/**
 * A signed sum of one, two or four blocks of one matrix, worked out row by row as it is packed. A block counts as zero
 * beyond its own edge. The blocks are read side by side, so that their cache misses overlap.
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
record BlockSum(int rows, int cols, Addend[] addends) implements Source {

    record Addend(float sign, Block block) {}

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
