/** The parent's side of a child process: its isolation, its limits and its clock. */
@NullMarked
package gradus.grading.sandbox;

import org.jspecify.annotations.NullMarked;
