/** The CUDA interface to matmul. */
@NullMarked
package gradus.grading.internal.cuda;

import org.jspecify.annotations.NullMarked;
