/** Calls a submission's method of any signature, on threads or on ranks. */
@NullMarked
package gradus.grading.call;

import org.jspecify.annotations.NullMarked;
