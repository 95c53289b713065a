/** What a rank sees: messages and collectives, over threads, MPJ Express or a native MPI library. */
@NullMarked
package gradus.ranks.comm;

import org.jspecify.annotations.NullMarked;
