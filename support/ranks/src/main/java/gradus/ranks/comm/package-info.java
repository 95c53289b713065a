/** What a rank's code uses: the communicator, its requests and its collectives. */
@NullMarked
package gradus.ranks.comm;

import org.jspecify.annotations.NullMarked;
