/** A GPU simulated on the CPU, by interpreting PTX. */
@NullMarked
package gradus.simulator;

import org.jspecify.annotations.NullMarked;
