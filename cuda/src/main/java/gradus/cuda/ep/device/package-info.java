/** Dispatch and combine in device memory: the buffers, and the launches of the kernels in {@code ep/}. */
@NullMarked
package gradus.cuda.ep.device;

import org.jspecify.annotations.NullMarked;
