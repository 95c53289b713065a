/** The transports: threads, a mapped file, MPJ Express and an MPI library, each behind {@link Link}. */
@NullMarked
package gradus.ranks.internal;

import org.jspecify.annotations.NullMarked;
