package gradus.gpu;

/**
 * What the simulated GPU counts. A request is one warp's execution of one memory instruction.
 *
 * @param warpInstructions PTX instructions, each counted once for the whole warp
 * @param idleLanes of the 32 lanes of each of those instructions, the ones that took no part
 * @param globalSectors the 32-byte sectors that the global requests touched
 * @param sharedPasses the passes through the 32 banks that the shared requests took
 * @param bankConflicts those passes that a request's size did not call for
 * @param globalAtomics atomic operations on global memory, counted for each thread
 * @param sharedAtomics the same on shared memory
 */
public record GpuCounts(
        long warpInstructions,
        long idleLanes,
        long globalRequests,
        long globalSectors,
        long sharedRequests,
        long sharedPasses,
        long bankConflicts,
        long globalAtomics,
        long sharedAtomics) {
    public static final GpuCounts ZERO = new GpuCounts(0, 0, 0, 0, 0, 0, 0, 0, 0);

    public GpuCounts plus(GpuCounts other) {
        return new GpuCounts(
                warpInstructions + other.warpInstructions,
                idleLanes + other.idleLanes,
                globalRequests + other.globalRequests,
                globalSectors + other.globalSectors,
                sharedRequests + other.sharedRequests,
                sharedPasses + other.sharedPasses,
                bankConflicts + other.bankConflicts,
                globalAtomics + other.globalAtomics,
                sharedAtomics + other.sharedAtomics);
    }
}
