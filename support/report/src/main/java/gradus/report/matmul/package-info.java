/** The charts and tables of the matrix product. */
@NullMarked
package gradus.report.matmul;

import org.jspecify.annotations.NullMarked;
