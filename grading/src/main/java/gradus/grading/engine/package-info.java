/** Reads an assignment file, takes one submission through its rubric, and gives the grade. */
@NullMarked
package gradus.grading.engine;

import org.jspecify.annotations.NullMarked;
