package gradus.cuda;

/** The rung whose kernel and lesson are in {@code coalesced.cu}. */
public final class CudaCoalesced extends OneKernelRung {
    public CudaCoalesced() {
        super("coalesced", 20, "neighbouring threads read neighbouring words");
    }
}
