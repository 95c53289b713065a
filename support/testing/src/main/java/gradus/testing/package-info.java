/** What the tests of several modules share. */
@NullMarked
package gradus.testing;

import org.jspecify.annotations.NullMarked;
