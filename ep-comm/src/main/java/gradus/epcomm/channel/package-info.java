/** The one-sided writes, signals and rings under the library. They may change in any release. */
@NullMarked
package gradus.epcomm.channel;

import org.jspecify.annotations.NullMarked;
