/** The message-passing interface to matmul. */
@NullMarked
package gradus.grading.mpi;

import org.jspecify.annotations.NullMarked;
