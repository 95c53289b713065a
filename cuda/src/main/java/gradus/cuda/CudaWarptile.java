package gradus.cuda;

/** The rung whose kernel and lesson are in {@code warptile.cu}. */
public final class CudaWarptile extends OneKernelRung {
    public CudaWarptile() {
        super("warptile", 60, "lay out each warp to avoid bank conflicts");
    }
}
