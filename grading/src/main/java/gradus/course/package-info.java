/**
 * What the MPI and ring assignments are written against. A starter gets these sources, and the grader runs the same
 * classes, so they may use nothing but the JDK.
 */
@NullMarked
package gradus.course;

import org.jspecify.annotations.NullMarked;
