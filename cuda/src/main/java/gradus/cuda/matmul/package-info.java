/** The host side of every GPU rung: driver, compiler, memory, streams and transfers. It may change in any release. */
@NullMarked
package gradus.cuda.matmul;

import org.jspecify.annotations.NullMarked;
