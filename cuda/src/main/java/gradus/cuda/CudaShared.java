package gradus.cuda;

/** The rung whose kernel and lesson are in {@code shared.cu}. */
public final class CudaShared extends OneKernelRung {
    public CudaShared() {
        super("shared", 30, "a block shares its tiles of A and B");
    }
}
