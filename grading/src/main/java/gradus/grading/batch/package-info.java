/** Grades a class, one submission at a time, into a folder that a later run can continue. */
@NullMarked
package gradus.grading.batch;

import org.jspecify.annotations.NullMarked;
