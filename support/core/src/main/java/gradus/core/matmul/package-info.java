/** The matrix product with its two smallest cells. {@link gradus.core.matmul.Matmul} is the way in. */
@NullMarked
package gradus.core.matmul;

import org.jspecify.annotations.NullMarked;
