/** A layer's inputs and results as folders of .npy files. */
@NullMarked
package gradus.formats.batch;

import org.jspecify.annotations.NullMarked;
