/** A GPU through the CUDA driver: its memory, streams and kernels, and the compiler. */
@NullMarked
package gradus.gpu;

import org.jspecify.annotations.NullMarked;
