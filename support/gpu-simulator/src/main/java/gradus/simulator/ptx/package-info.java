/** Reads PTX, the text into which CUDA's compilers translate a kernel. */
@NullMarked
package gradus.simulator.ptx;

import org.jspecify.annotations.NullMarked;
