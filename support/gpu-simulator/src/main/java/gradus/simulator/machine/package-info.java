/** The simulated GPU: memory, warps, blocks and launches, with the checks and the counts. */
@NullMarked
package gradus.simulator.machine;

import org.jspecify.annotations.NullMarked;
