/** The packed product in parts, for the rungs above to share. It may change in any release. */
@NullMarked
package gradus.simd.gemm;

import org.jspecify.annotations.NullMarked;
