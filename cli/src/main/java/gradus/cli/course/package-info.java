/** The commands for assignments and grading. */
@NullMarked
package gradus.cli.course;

import org.jspecify.annotations.NullMarked;
