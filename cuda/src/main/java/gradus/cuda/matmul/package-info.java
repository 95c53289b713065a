/** The host side of every matmul rung on a GPU: its memory, its launches, and the transfers that overlap them. */
@NullMarked
package gradus.cuda.matmul;

import org.jspecify.annotations.NullMarked;
