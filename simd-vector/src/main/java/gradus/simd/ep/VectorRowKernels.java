package gradus.simd.ep;

import static gradus.simd.ep.Pairs.BYTES;
import static gradus.simd.ep.Pairs.CHANNELS;
import static gradus.simd.ep.Pairs.HIGH_HALF;
import static gradus.simd.ep.Pairs.INTS;
import static gradus.simd.ep.Pairs.MAGNITUDE;
import static gradus.simd.ep.Pairs.SHORTS;
import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static jdk.incubator.vector.VectorOperators.B2S;
import static jdk.incubator.vector.VectorOperators.LSHL;
import static jdk.incubator.vector.VectorOperators.LSHR;
import static jdk.incubator.vector.VectorOperators.MAX;
import static jdk.incubator.vector.VectorOperators.S2B;

import gradus.core.ep.Bf16;
import gradus.core.ep.Fp8;
import gradus.core.ep.LogFmt;
import gradus.core.ep.RowFormat;
import gradus.core.ep.RowKernels;
import gradus.core.ep.RowSum;
import gradus.core.ep.Rows;
import java.lang.ref.Reference;
import jdk.incubator.vector.ByteVector;
import jdk.incubator.vector.FloatVector;
import jdk.incubator.vector.IntVector;
import jdk.incubator.vector.ShortVector;
import jdk.incubator.vector.VectorShape;
import jdk.incubator.vector.VectorSpecies;

/**
 * The row kernels on the Vector API. Casts and sums give the plain kernels' bits; LogFMT is within one code of theirs.
 * A partial group, or one with a non-finite value, is left to the plain code, which keeps those cases out of the loops.
 */
public final class VectorRowKernels extends RowKernels {
    /** One byte for each channel of a vector of BF16. */
    private static final VectorSpecies<Byte> CODES = VectorSpecies.of(byte.class, VectorShape.forBitSize(8 * CHANNELS));

    /** Encoding multiplies by this too, which puts FP8's smallest normal value, 2^-6, at the float exponent 128. */
    private static final float LIFT = 0x1p7f;

    /** That exponent in place. Its low four bits are 0, so a code's exponent needs no bias taken off. */
    private static final int MIN_NORMAL = 128 << 23;

    /** How many more mantissa bits a float has than FP8. */
    private static final int DROPPED_BITS = 20;

    private static final int EXPONENT = 0x7F800000;

    /** The sign bits of the two codes in a lane. */
    private static final int SIGNS = 0x00800080;

    @Override
    public RowSum newSum(int hidden) {
        return new VectorRowSum(hidden);
    }

    @Override
    public LogFmt newLogFmt(int hidden) {
        return new VectorLogFmt(hidden);
    }

    @Override
    @SuppressWarnings("ReachabilityFenceUsage") // After an exception the rows are not touched again.
    protected void quantize(Rows from, int fromRow, Rows to, int toRow) {
        long source = Raw.readable(from.memory(), from.offset(fromRow), from.rowBytes());
        long target = Raw.writable(to.memory(), to.offset(toRow), to.rowBytes());
        int whole = from.hidden() / Fp8.GROUP;
        RowFormat format = to.format();
        long scales = target + RowFormat.scalesOffset(from.hidden());
        short next = whole > 0 ? largestMagnitude(source) : 0;
        for (int group = 0; group < whole; group++, source += 2 * Fp8.GROUP, target += Fp8.GROUP) {
            // One group ahead, so that the long chain of a reduction overlaps the encoding before it.
            short largest = next;
            next = group + 1 < whole ? largestMagnitude(source + 2 * Fp8.GROUP) : 0;
            if (largest < Pairs.INFINITY) {
                format.writeScale(Raw.ALL, scales, group, Fp8.scale(Bf16.decode(largest), format));
                encodeGroup(source, Fp8.multiplier(Bf16.decode(largest), format), target);
            } else {
                quantizeGroup(from, fromRow, to, toRow, group);
            }
        }
        if (from.hidden() % Fp8.GROUP != 0) {
            quantizeGroup(from, fromRow, to, toRow, whole);
        }
        Reference.reachabilityFence(from);
        Reference.reachabilityFence(to);
    }

    @Override
    @SuppressWarnings("ReachabilityFenceUsage") // After an exception the rows are not touched again.
    protected void dequantize(Rows from, int fromRow, Rows to, int toRow) {
        long source = Raw.readable(from.memory(), from.offset(fromRow), from.rowBytes());
        long target = Raw.writable(to.memory(), to.offset(toRow), to.rowBytes());
        int whole = from.hidden() / Fp8.GROUP;
        float[] floats = new float[Fp8.GROUP];
        for (int group = 0; group < whole; group++, source += Fp8.GROUP, target += 2 * Fp8.GROUP) {
            decodeGroup(source, from.scale(fromRow, group), floats);
            Pairs.store(floats, Fp8.GROUP, target);
        }
        if (from.hidden() % Fp8.GROUP != 0) {
            dequantizeGroup(from, fromRow, to, toRow, whole);
        }
        Reference.reachabilityFence(from);
        Reference.reachabilityFence(to);
    }

    private static short largestMagnitude(long group) {
        ShortVector largest = ShortVector.zero(SHORTS);
        for (int at = 0; at < 2 * Fp8.GROUP; at += BYTES) {
            largest = largest.max(ShortVector.fromMemorySegment(SHORTS, Raw.ALL, group + at, LITTLE_ENDIAN)
                    .and(MAGNITUDE));
        }
        return largest.reduceLanes(MAX);
    }

    /**
     * Adding a power of two that is 2^20 times a magnitude's own makes the adder do the rounding, subnormals included:
     * the sum's low bits count eighths of that power. No magnitude passes 448 by enough to round above it.
     */
    private static void encodeGroup(long source, float multiplier, long target) {
        FloatVector lifted = FloatVector.broadcast(Pairs.FLOATS, multiplier * LIFT);
        FloatVector far = FloatVector.broadcast(Pairs.FLOATS, 1 << DROPPED_BITS);
        for (int i = 0; i < Fp8.GROUP; i += CHANNELS) {
            IntVector pairs = IntVector.fromMemorySegment(INTS, Raw.ALL, source + 2L * i, LITTLE_ENDIAN);
            IntVector magnitudes = pairs.and(0x7FFF7FFF);
            FloatVector even =
                    magnitudes.lanewise(LSHL, 16).reinterpretAsFloats().mul(lifted);
            FloatVector odd = magnitudes.and(HIGH_HALF).reinterpretAsFloats().mul(lifted);
            IntVector evenPower = even.reinterpretAsInts().and(EXPONENT).max(MIN_NORMAL);
            IntVector oddPower = odd.reinterpretAsInts().and(EXPONENT).max(MIN_NORMAL);
            IntVector evenEighths =
                    evenPower.reinterpretAsFloats().fma(far, even).reinterpretAsInts();
            IntVector oddEighths = oddPower.reinterpretAsFloats().fma(far, odd).reinterpretAsInts();
            // From here on each channel has a 16-bit lane, of which only the low seven bits matter.
            IntVector eighths = evenEighths.add(oddEighths.lanewise(LSHL, 16));
            IntVector exponents =
                    evenPower.lanewise(LSHR, DROPPED_BITS).add(oddPower.lanewise(LSHR, DROPPED_BITS - 16));
            eighths.add(exponents)
                    .and(~SIGNS)
                    .or(pairs.lanewise(LSHR, 8).and(SIGNS))
                    .reinterpretAsShorts()
                    .convertShape(S2B, CODES, 0)
                    .reinterpretAsBytes()
                    .intoMemorySegment(Raw.ALL, target + i, LITTLE_ENDIAN);
        }
    }

    /**
     * Every FP8 value is a BF16 value. A normal code's bits only move; the subnormal codes 4 to 7 step twice as far, 2
     * and 3 four times, and 1 eight times, and of these four lines the lowest is always the right one.
     */
    private static void decodeGroup(long source, float scale, float[] floats) {
        for (int i = 0; i < Fp8.GROUP; i += CHANNELS) {
            ShortVector codes = ByteVector.fromMemorySegment(CODES, Raw.ALL, source + i, LITTLE_ENDIAN)
                    .convertShape(B2S, SHORTS, 0)
                    .reinterpretAsShorts();
            ShortVector field = codes.and((short) 0x7F);
            IntVector pairs = field.lanewise(LSHL, 4)
                    .add((short) ((127 - 7) << 7))
                    .min(field.lanewise(LSHL, 5).add((short) ((127 - 8) << 7)))
                    .min(field.lanewise(LSHL, 6).add((short) ((127 - 9) << 7)))
                    .min(field.lanewise(LSHL, 7).add((short) ((127 - 10) << 7)))
                    .blend((short) 0, field.eq((short) 0))
                    .blend(Bf16.NAN, field.eq((short) Fp8.NAN))
                    .or(codes.and(Short.MIN_VALUE))
                    .reinterpretAsInts();
            pairs.lanewise(LSHL, 16).reinterpretAsFloats().mul(scale).intoArray(floats, i);
            pairs.and(HIGH_HALF).reinterpretAsFloats().mul(scale).intoArray(floats, i + Pairs.LANES);
        }
    }
}
