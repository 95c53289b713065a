/** Judges a problem that an instructor has written as one Java file. docs/teach/problems.md describes the file. */
@NullMarked
package gradus.grading.problem;

import org.jspecify.annotations.NullMarked;
