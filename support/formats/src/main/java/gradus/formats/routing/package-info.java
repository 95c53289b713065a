/** Logs of the experts that a real model chose, and the batches that replay them. */
@NullMarked
package gradus.formats.routing;

import org.jspecify.annotations.NullMarked;
