/** The experiments of {@code gradus lab}. What is public here is for the command line, and may change in any release. */
@NullMarked
package gradus.labs;

import org.jspecify.annotations.NullMarked;
