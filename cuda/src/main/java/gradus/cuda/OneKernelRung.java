package gradus.cuda;

import gradus.cuda.matmul.GpuVariant;
import gradus.cuda.matmul.Multiplier;
import gradus.cuda.matmul.TiledKernel;

/** The rung {@code cuda-NAME}, which is one launch of the kernel NAME in NAME.cu. */
abstract class OneKernelRung extends GpuVariant {
    private final String kernel;

    OneKernelRung(String kernel, int order, String idea) {
        super("cuda-" + kernel, order, idea);
        this.kernel = kernel;
    }

    @Override
    public Multiplier.Factory multiplier() {
        return (workspace, _) -> TiledKernel.load(workspace.gpu(), kernel + ".cu", kernel);
    }
}
