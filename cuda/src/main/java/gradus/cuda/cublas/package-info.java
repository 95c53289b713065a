/** The installed cuBLAS, which is the GPU rungs' yardstick. */
@NullMarked
package gradus.cuda.cublas;

import org.jspecify.annotations.NullMarked;
