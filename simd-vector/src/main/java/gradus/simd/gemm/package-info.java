/**
 * What the packed rungs share. Their loops call four things: {@link gradus.simd.gemm.PackedA#pack}, {@link
 * gradus.simd.gemm.PackedB#pack}, {@link gradus.simd.gemm.MicroKernel#multiply} and {@link
 * gradus.simd.gemm.Sink#update}. It may change in any release.
 */
@NullMarked
package gradus.simd.gemm;

import org.jspecify.annotations.NullMarked;
