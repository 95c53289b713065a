/** The CUDA interface to matmul. */
@NullMarked
package gradus.grading.cuda;

import org.jspecify.annotations.NullMarked;
