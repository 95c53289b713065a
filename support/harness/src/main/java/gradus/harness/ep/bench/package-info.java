/** Checks and times variants of dispatch and combine. Not part of the public surface. */
@NullMarked
package gradus.harness.ep.bench;

import org.jspecify.annotations.NullMarked;
