/** The judge of every matmul interface, and the Java interface itself. */
@NullMarked
package gradus.grading.matmul;

import org.jspecify.annotations.NullMarked;
