package gradus.cuda.ep;

import java.util.List;

/**
 * How far {@link GpuRanks} has come with a batch. Each step returns the progress after it, or throws {@link
 * IllegalStateException} if its kernels would read what an earlier batch left on the device.
 *
 * @param loaded each rank's tokens in the last batch from the host
 * @param routed the same, as it was at the last layout
 */
record LayerProgress(Stage stage, List<Integer> loaded, List<Integer> routed) {
    private static final List<Integer> NO_ROUTES = List.of(-1);

    static final LayerProgress START = new LayerProgress(Stage.LOADED, List.of(), NO_ROUTES);

    /** Each follows from the one before. */
    enum Stage {
        LOADED("load"),
        DISPATCHED("dispatch"),
        HAS_RESULTS("runExperts, or putResults for every rank that received rows,"),
        COMBINED("combine");

        private final String call;

        Stage(String call) {
            this.call = call;
        }
    }

    LayerProgress load(List<Integer> tokens) {
        return new LayerProgress(Stage.LOADED, tokens, routed);
    }

    LayerProgress dispatch() {
        return new LayerProgress(Stage.DISPATCHED, loaded, loaded);
    }

    LayerProgress dispatchAgain() {
        if (routed.equals(NO_ROUTES)) {
            throw new IllegalStateException("dispatchAgain follows the routes of a dispatch. Call dispatch first.");
        }
        if (!routed.equals(loaded)) {
            throw new IllegalStateException("The last routes are for " + routed + " tokens by rank, but " + loaded
                    + " are loaded. Call dispatch.");
        }
        return dispatch();
    }

    LayerProgress runExperts() {
        require(Stage.DISPATCHED, "runExperts");
        return new LayerProgress(Stage.HAS_RESULTS, loaded, routed);
    }

    /** {@code ownKernels} says that the caller may have written the results on the device. */
    LayerProgress combine(boolean ownKernels) {
        require(Stage.DISPATCHED, "combine");
        require(ownKernels ? Stage.DISPATCHED : Stage.HAS_RESULTS, "combine");
        return new LayerProgress(Stage.COMBINED, loaded, routed);
    }

    void require(Stage needed, String call) {
        if (stage.compareTo(needed) < 0) {
            throw new IllegalStateException(
                    "Call " + needed.call + " before " + call + ". This batch has not come that far.");
        }
    }
}
