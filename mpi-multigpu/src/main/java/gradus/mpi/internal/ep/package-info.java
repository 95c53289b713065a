/** Dispatch and combine on ranks that are driven from afar, and the paths that their rows take over MPI. */
@NullMarked
package gradus.mpi.internal.ep;

import org.jspecify.annotations.NullMarked;
