package gradus.simulator.ptx;

import java.util.List;

/**
 * A kernel, or a device function that the compiler did not inline.
 *
 * @param mostThreads the limit that {@code __launch_bounds__} sets on a block
 */
public record PtxFunction(
        String name,
        boolean isKernel,
        List<Variable> results,
        List<Variable> parameters,
        long mostThreads,
        List<Statement> statements) {}
