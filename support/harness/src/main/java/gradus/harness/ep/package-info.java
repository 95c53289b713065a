/** The conformance suite for variants of dispatch and combine. */
@NullMarked
package gradus.harness.ep;

import org.jspecify.annotations.NullMarked;
