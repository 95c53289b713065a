/** What the variants, the harness and the commands of dispatch and combine share. Not part of the public surface. */
@NullMarked
package gradus.core.ep.layer;

import org.jspecify.annotations.NullMarked;
