package gradus.simulator.ptx;

import org.jspecify.annotations.Nullable;

/** A line of CUDA source. If its function was inlined, {@code caller} is the line that called it. */
public record SourceLine(String file, int line, @Nullable SourceLine caller) {
    public static final SourceLine UNKNOWN = new SourceLine("", 0, null);

    /** The innermost of this line and its callers that lies in a .cu file, and so not in a shared header. */
    public SourceLine inKernelFile() {
        return file.endsWith(".cu") || caller == null ? this : caller.inKernelFile();
    }

    @Override
    public String toString() {
        String place = line == 0 ? "an unknown line" : file + ":" + line;
        return caller == null ? place : place + ", called from " + caller;
    }
}
