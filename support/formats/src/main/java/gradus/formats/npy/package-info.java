/** NumPy's .npy files. */
@NullMarked
package gradus.formats.npy;

import org.jspecify.annotations.NullMarked;
