/** Rewrites the classes of a submission, and the thread classes of the JDK, so that they call the scheduler. */
@NullMarked
package gradus.grading.instrument;

import org.jspecify.annotations.NullMarked;
