/** Decides whether a variant is right, and only then how fast it is. */
@NullMarked
package gradus.harness;

import org.jspecify.annotations.NullMarked;
