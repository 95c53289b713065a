/** A simulated network, on which a signal can overtake its data. */
@NullMarked
package gradus.epcomm.fabric;

import org.jspecify.annotations.NullMarked;
