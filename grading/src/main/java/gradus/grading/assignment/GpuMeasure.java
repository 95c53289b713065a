package gradus.grading.assignment;

import gradus.gpu.GpuCounts;

/** The counts of the simulated GPU that an item can score. Less is better. */
public enum GpuMeasure {
    GLOBAL_SECTORS(
            "globalSectors",
            "sectors of global memory",
            "Give neighbouring threads neighbouring words, and load each word once for many threads."),
    SHARED_PASSES(
            "sharedPasses",
            "passes through shared memory",
            "Let a warp's lanes use different banks, and use each word that a thread loads more than once."),
    WARP_INSTRUCTIONS(
            "warpInstructions",
            "warp instructions",
            "Let each thread make several results, so that one load and one index serve many operations."),
    GLOBAL_ATOMICS(
            "globalAtomics",
            "atomic operations on global memory",
            "Combine within a block first, in shared memory, and then update global memory once.");

    /** Its name in assignment.toml and in JSON. */
    public final String key;

    public final String words;
    public final String hint;

    GpuMeasure(String key, String words, String hint) {
        this.key = key;
        this.words = words;
        this.hint = hint;
    }

    public long of(GpuCounts counts) {
        return switch (this) {
            case GLOBAL_SECTORS -> counts.globalSectors();
            case SHARED_PASSES -> counts.sharedPasses();
            case WARP_INSTRUCTIONS -> counts.warpInstructions();
            case GLOBAL_ATOMICS -> counts.globalAtomics();
        };
    }
}
