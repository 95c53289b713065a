/** The message-passing interface to matmul. */
@NullMarked
package gradus.grading.internal.mpi;

import org.jspecify.annotations.NullMarked;
