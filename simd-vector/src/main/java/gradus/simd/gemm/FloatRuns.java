package gradus.simd.gemm;

import static gradus.simd.gemm.Lanes.LANES;
import static gradus.simd.gemm.Lanes.SPECIES;

import jdk.incubator.vector.FloatVector;
import jdk.incubator.vector.IntVector;
import jdk.incubator.vector.VectorOperators;

/** Arithmetic on runs of floats. The tails are scalar, since masks are emulated on some processors. */
public final class FloatRuns {
    private FloatRuns() {}

    /** {@code into = factor * from}. */
    public static void scale(float factor, float[] from, int start, float[] into, int at, int count) {
        int j = 0;
        for (; j < SPECIES.loopBound(count); j += LANES) {
            FloatVector.fromArray(SPECIES, from, start + j).mul(factor).intoArray(into, at + j);
        }
        for (; j < count; j++) {
            into[at + j] = factor * from[start + j];
        }
    }

    /** {@code into += factor * from}. */
    public static void addScaled(float factor, float[] from, int start, float[] into, int at, int count) {
        int j = 0;
        for (; j < SPECIES.loopBound(count); j += LANES) {
            FloatVector term = FloatVector.fromArray(SPECIES, from, start + j).mul(factor);
            FloatVector.fromArray(SPECIES, into, at + j).add(term).intoArray(into, at + j);
        }
        for (; j < count; j++) {
            into[at + j] += factor * from[start + j];
        }
    }

    /** {@code into += factor * |from|}, from the start of {@code into}. */
    public static void addMagnitudes(float factor, float[] from, int start, float[] into, int count) {
        int j = 0;
        for (; j < SPECIES.loopBound(count); j += LANES) {
            FloatVector term =
                    FloatVector.fromArray(SPECIES, from, start + j).abs().mul(factor);
            FloatVector.fromArray(SPECIES, into, j).add(term).intoArray(into, j);
        }
        for (; j < count; j++) {
            into[j] += factor * Math.abs(from[start + j]);
        }
    }

    public static float sumOfMagnitudes(float[] from, int start, int count) {
        FloatVector sums = FloatVector.zero(SPECIES);
        int j = 0;
        for (; j < SPECIES.loopBound(count); j += LANES) {
            sums = sums.add(FloatVector.fromArray(SPECIES, from, start + j).abs());
        }
        float[] lanes = new float[LANES];
        sums.intoArray(lanes, 0);
        float sum = total(lanes, 0);
        for (; j < count; j++) {
            sum += Math.abs(from[start + j]);
        }
        return sum;
    }

    /** The largest magnitude, or NaN if there is one: without the sign bit, floats order as their bits do. */
    public static float largestMagnitude(float[] from, int start, int count) {
        IntVector lanes = IntVector.zero(IntVector.SPECIES_PREFERRED);
        int j = 0;
        for (; j < SPECIES.loopBound(count); j += LANES) {
            lanes = lanes.max(
                    FloatVector.fromArray(SPECIES, from, start + j).abs().reinterpretAsInts());
        }
        float largest = Float.intBitsToFloat(lanes.reduceLanes(VectorOperators.MAX));
        for (; j < count; j++) {
            largest = Math.max(largest, Math.abs(from[start + j]));
        }
        return largest;
    }

    /** Not reduceLanes, whose order of addition, and so whose last bit, may change when C2 takes over. */
    static float total(float[] lanes, int start) {
        float sum = 0;
        for (int lane = 0; lane < LANES; lane++) {
            sum += lanes[start + lane];
        }
        return sum;
    }
}
