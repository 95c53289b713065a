package gradus.cuda;

/** The rung whose kernel and lesson are in {@code registers.cu}. */
public final class CudaRegisters extends OneKernelRung {
    public CudaRegisters() {
        super("registers", 40, "each thread keeps 8x8 sums in registers");
    }
}
