/** The assignments that Gradus ships, and what an instructor does with one before its release. */
@NullMarked
package gradus.grading.course;

import org.jspecify.annotations.NullMarked;
