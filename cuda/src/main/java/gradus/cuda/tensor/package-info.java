/**
 * The rungs that reach float32 accuracy on tensor cores. Their kernels are the {@code .cu} resources of this package,
 * and docs/learn/tensor-cores.md has the method.
 */
@NullMarked
package gradus.cuda.tensor;

import org.jspecify.annotations.NullMarked;
