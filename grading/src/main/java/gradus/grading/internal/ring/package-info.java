/** The judge of dispatch and combine through bounded rings. */
@NullMarked
package gradus.grading.internal.ring;

import org.jspecify.annotations.NullMarked;
