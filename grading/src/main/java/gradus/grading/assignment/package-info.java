/** What an assignment is made of: its rubric, the problem that is judged, and the language that students write. */
@NullMarked
package gradus.grading.assignment;

import org.jspecify.annotations.NullMarked;
