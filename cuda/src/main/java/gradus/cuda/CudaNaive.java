package gradus.cuda;

/** The rung whose kernel and lesson are in {@code naive.cu}. */
public final class CudaNaive extends OneKernelRung {
    public CudaNaive() {
        super("naive", 10, "one GPU thread for each cell");
    }
}
