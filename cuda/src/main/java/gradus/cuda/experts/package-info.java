/** The experts on a GPU: their weights, and the launches of the kernels in {@code experts/}. */
@NullMarked
package gradus.cuda.experts;

import org.jspecify.annotations.NullMarked;
