/** Expert-parallel dispatch and combine: rows of tokens, their routing, and the plain number formats. */
@NullMarked
package gradus.core.ep;

import org.jspecify.annotations.NullMarked;
