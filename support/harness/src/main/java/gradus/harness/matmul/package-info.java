/** Checks matrix products: one result, or a whole variant. */
@NullMarked
package gradus.harness.matmul;

import org.jspecify.annotations.NullMarked;
