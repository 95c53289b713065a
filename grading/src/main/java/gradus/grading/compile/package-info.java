/** Compiles a student's Java, and holds the classes to the allowed APIs. */
@NullMarked
package gradus.grading.compile;

import org.jspecify.annotations.NullMarked;
