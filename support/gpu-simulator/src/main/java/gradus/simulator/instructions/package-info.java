/** Turns PTX statements into operations that a warp can run. */
@NullMarked
package gradus.simulator.instructions;

import org.jspecify.annotations.NullMarked;
