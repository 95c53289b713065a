/** From the grader's records to final marks: what the staff type, lateness, and the gradebook. */
@NullMarked
package gradus.grading.marks;

import org.jspecify.annotations.NullMarked;
