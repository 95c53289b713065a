/** Reads and writes matrices as .npy, Matrix Market and delimited text. */
@NullMarked
package gradus.core.files;

import org.jspecify.annotations.NullMarked;
