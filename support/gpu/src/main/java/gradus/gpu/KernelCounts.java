package gradus.gpu;

import java.util.List;

/** The simulated GPU's counts for all launches of one kernel, in all and for each source line. */
public record KernelCounts(String kernel, int launches, GpuCounts counts, List<Line> lines) {

    /** A line of the kernel's file, with all that was inlined into it. */
    public record Line(String file, int line, GpuCounts counts) {}

    public static GpuCounts total(List<KernelCounts> kernels) {
        return kernels.stream().map(KernelCounts::counts).reduce(GpuCounts.ZERO, GpuCounts::plus);
    }
}
