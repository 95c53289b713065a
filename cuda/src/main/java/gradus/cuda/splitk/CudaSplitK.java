package gradus.cuda.splitk;

import gradus.core.matmul.Shape;
import gradus.cuda.matmul.GpuVariant;
import gradus.cuda.matmul.Multiplier;
import gradus.cuda.matmul.ProductArgs;
import gradus.cuda.matmul.TiledKernel;
import gradus.gpu.DeviceArena;
import gradus.gpu.Gpu;
import gradus.gpu.GpuStream;
import gradus.gpu.Kernel;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;

/** The rung for small and narrow products, whose kernels and lesson are in {@code splitk.cu}. */
public final class CudaSplitK extends GpuVariant {

    public CudaSplitK() {
        super("cuda-splitk", 75, "divide k among blocks when C is small");
    }

    @Override
    public Multiplier.Factory multiplier() {
        return (workspace, shape) -> new Launches(
                workspace, SplitKPlan.fastest(shape, workspace.gpu().multiprocessors()));
    }

    @Override
    protected OptionalDouble computeSeconds(Shape shape, Gpu gpu) {
        double multiplyAddsPerSecond = gpu.peakFlops() / 2 / gpu.multiprocessors();
        double cycles = SplitKPlan.fastest(shape, gpu.multiprocessors()).cycles();
        return OptionalDouble.of(cycles * SplitKTile.LANES / multiplyAddsPerSecond);
    }

    /** Every panel follows the plan of the whole product, so panels change no bit. */
    static final class Launches implements Multiplier {
        private static final int ADDERS = 256;

        private final SplitKPlan plan;
        private final TiledKernel multiplyParts;
        private final Kernel addParts;
        private final long partials;

        Launches(DeviceArena workspace, SplitKPlan plan) {
            this.plan = plan;
            Map<String, String> macros = plan.tile().macros(plan.shape());
            multiplyParts =
                    TiledKernel.of(workspace.gpu().kernel("splitk.cu", "multiply_parts", macros), "multiply_parts");
            addParts = workspace.gpu().kernel("splitk.cu", "add_parts", macros);
            partials = plan.parts() > 1 ? workspace.allocate("The partial sums", plan.partialBytes()) : 0;
        }

        @Override
        public void multiply(GpuStream stream, ProductArgs panel) {
            int parts = plan.parts();
            long blocks = multiplyParts.tiles(panel.m(), panel.n()) * parts;
            multiplyParts.kernel().launch(stream, blocks, multiplyParts.threads(), panel, plan.partDepth(), partials);
            if (parts > 1) {
                // A thread adds four to eight parts, while a block still reads whole sectors of 8 cells.
                int sharers = Math.clamp(Integer.highestOneBit(parts / 4), 1, ADDERS / 8);
                int adderBlocks = Math.ceilDiv(panel.m() * panel.n(), ADDERS / sharers);
                addParts.launch(stream, adderBlocks, ADDERS, panel, partials, parts, sharers);
            }
        }

        @Override
        public Optional<String> detail() {
            return Optional.of(plan.toString());
        }
    }
}
