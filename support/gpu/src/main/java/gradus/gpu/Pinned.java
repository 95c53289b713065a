package gradus.gpu;

import java.lang.foreign.MemorySegment;

/**
 * Host memory that the system may neither move nor swap, so that a GPU can copy it while the CPU does other work.
 * Every GPU's kernels can reach it too, at the same address.
 */
public record Pinned(MemorySegment segment) {}
