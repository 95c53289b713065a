/** The command that multiplies two matrices. */
@NullMarked
package gradus.cli.matmul;

import org.jspecify.annotations.NullMarked;
