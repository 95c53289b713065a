package gradus.cli.bench;

import gradus.core.Tier;
import gradus.core.Variant;
import gradus.core.Variant.Role;
import java.util.List;
import java.util.Set;

/** Which variants fit into the demo's half minute. It names those to leave out, so a rung that you add is shown. */
final class DemoRungs {
    /** At the demo's size they repeat a neighbour's figure. */
    private static final Set<String> NEVER =
            Set.of("matmul strassen", "matmul cuda-splitk", "matmul cublas-pinned", "ep forkjoin", "ep processes");

    /** A rung takes about 3 s on an H100's host, so only the ten rungs that gain the most are shown. */
    private static final Set<String> NOT_WITH_A_GPU = Set.of(
            "matmul reordered",
            "matmul blocked",
            "matmul simd",
            "matmul forkjoin",
            "matmul openblas",
            "matmul cuda-naive",
            "matmul cuda-coalesced",
            "matmul cuda-shared",
            "matmul cuda-registers",
            "matmul cuda-vectorized",
            "matmul cuda-warptile",
            "matmul cuda-mma",
            "ep simd",
            "ep copy",
            "ep cuda-simple");

    private DemoRungs() {}

    static <V extends Variant> List<V> of(List<V> variants, boolean gpu) {
        return variants.stream()
                .filter(variant -> variant.role() != Role.CHOOSER)
                // On one host the distributed rungs show nothing new, and their ranks take seconds to start.
                .filter(variant -> variant.rung().tier().compareTo(Tier.GPU) <= 0)
                .filter(variant -> !NEVER.contains(id(variant)) && !(gpu && NOT_WITH_A_GPU.contains(id(variant))))
                .toList();
    }

    private static String id(Variant variant) {
        return variant.workload() + " " + variant.name();
    }
}
