/** What the rungs of dispatch and combine share: one rank's interface, the life cycle of a job, and the experts. */
@NullMarked
package gradus.core.ep.layer;

import org.jspecify.annotations.NullMarked;
