/** The child's side. It shares a process with a student's code, so the parent believes nothing that it says. */
@NullMarked
package gradus.grading.child;

import org.jspecify.annotations.NullMarked;
