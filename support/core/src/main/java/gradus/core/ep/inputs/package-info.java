/** Where batches come from: a seed, so that any process can make the same one, or another batch once balanced. */
@NullMarked
package gradus.core.ep.inputs;

import org.jspecify.annotations.NullMarked;
