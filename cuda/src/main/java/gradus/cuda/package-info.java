/** The matmul rungs on a GPU's FP32 cores. Each rung's lesson is its kernel, a {@code .cu} resource of this package. */
@NullMarked
package gradus.cuda;

import org.jspecify.annotations.NullMarked;
