/** The interface in which students write MPJ Express's own calls, and are run on the real MPJ Express. */
@NullMarked
package gradus.grading.mpj;

import org.jspecify.annotations.NullMarked;
