/** What the MPI matmul rungs share: the grid of ranks, a rank's memory and arithmetic, and the caller's side of a job. */
@NullMarked
package gradus.mpi.grid;

import org.jspecify.annotations.NullMarked;
