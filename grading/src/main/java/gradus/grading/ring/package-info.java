/** The judge of dispatch and combine through bounded rings. */
@NullMarked
package gradus.grading.ring;

import org.jspecify.annotations.NullMarked;
