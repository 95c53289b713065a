package gradus.gpu;

/** A CUDA release or a compute capability. */
public record Version(int major, int minor) {

    /** The two numbers run together, as in {@code sm_75}. */
    public int digits() {
        return major * 10 + minor;
    }

    @Override
    public String toString() {
        return major + "." + minor;
    }
}
