/** The rung that divides k among blocks, and its choice of tile and parts. */
@NullMarked
package gradus.cuda.splitk;

import org.jspecify.annotations.NullMarked;
