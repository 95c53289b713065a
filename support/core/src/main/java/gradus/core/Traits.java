package gradus.core;

/**
 * What the harness must know of a variant, beyond its tier, to measure it fairly.
 *
 * @param tensorCores it computes on tensor cores, so the peak of the FP32 cores does not bound it
 * @param distributed it runs as ranks that exchange messages, so it is always timed on the whole problem
 * @param tiedToThisJvm the user's launcher started its ranks along with this JVM, so no other JVM can reach them
 */
public record Traits(boolean tensorCores, boolean distributed, boolean tiedToThisJvm) {
    public static final Traits NONE = new Traits(false, false, false);
    public static final Traits TENSOR_CORES = new Traits(true, false, false);

    public static Traits ofRanks(boolean tiedToThisJvm) {
        return new Traits(false, true, tiedToThisJvm);
    }
}
