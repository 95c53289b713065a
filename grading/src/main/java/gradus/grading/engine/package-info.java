/** The grader. Its promises are the commands and the file formats; these classes may change in any release. */
@NullMarked
package gradus.grading.engine;

import org.jspecify.annotations.NullMarked;
