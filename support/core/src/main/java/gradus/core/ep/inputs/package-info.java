/** Batches that a seed decides, so that any process can make the same one. */
@NullMarked
package gradus.core.ep.inputs;

import org.jspecify.annotations.NullMarked;
