/** What each arithmetic instruction computes for one thread. */
@NullMarked
package gradus.simulator.math;

import org.jspecify.annotations.NullMarked;
