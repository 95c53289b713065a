package gradus.simd.gemm;

import static gradus.simd.gemm.MicroKernel.MR;
import static gradus.simd.gemm.MicroKernel.NR;

import gradus.core.matmul.Shape;
import java.util.OptionalDouble;

/** Rough seconds for {@code auto} to compare. They need only be right about which rung wins. */
public final class Costs {
    /** In the packed kernel, one FMA takes 0.18 ns on Zen 3 with AVX2 and 0.2 to 0.28 ns on Xeons with AVX-512. */
    public static final double VECTOR_FMA_SECONDS = !Jit.HAS_FMA ? 0.4e-9 : Lanes.LANES > 8 ? 0.22e-9 : 0.2e-9;

    private Costs() {}

    /** An estimate, unless vectors are emulated here: then plain loops win, and no vector rung should be picked. */
    public static OptionalDouble unlessEmulated(double seconds) {
        return Jit.EMULATES_VECTORS ? OptionalDouble.empty() : OptionalDouble.of(seconds);
    }

    /** The packed product on one thread. Edge tiles cost as much as whole ones. */
    public static double packed(Shape shape) {
        double tiles = (double) Math.ceilDiv(shape.m(), MR) * Math.ceilDiv(shape.n(), NR);
        double arithmetic = tiles * (shape.k() + 12.0) * MR * NR / Lanes.LANES * VECTOR_FMA_SECONDS;
        double rowsPacked = (double) shape.m() + shape.k();
        return 100e-9 + arithmetic + rowsPacked * 20e-9 + traffic(shape);
    }

    /**
     * One worker's share of a product, when so many work at once. They share caches, memory and power: 16 Xeon cores
     * were 8 to 14 times as fast as one.
     */
    public static double crowded(double shareSeconds, int workers) {
        return shareSeconds * Math.min(2, 1 + (workers - 1) / 32.0);
    }

    /** Allocating a packed rung's buffers. */
    public static double buffers(Shape shape) {
        return 5e-6 + Math.min(shape.bytes(), 16 << 20) / 20e9;
    }

    /** Passing over A, B and C once. */
    public static double traffic(Shape shape) {
        return shape.bytes() / (shape.bytes() < 1 << 20 ? 50e9 : 12e9);
    }
}
