/** A team of threads and its product, for the rungs above to share. It may change in any release. */
@NullMarked
package gradus.threads.team;

import org.jspecify.annotations.NullMarked;
