package gradus.cuda;

/** The rung whose kernel and lesson are in {@code vectorized.cu}. */
public final class CudaVectorized extends OneKernelRung {
    public CudaVectorized() {
        super("vectorized", 50, "move four floats with each instruction");
    }
}
