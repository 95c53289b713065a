package gradus.simulator.machine;

/**
 * Why a value is garbage. Reading garbage is no fault by itself: fast kernels compute with it beyond the edge of a
 * matrix, and then drop the result. So the simulator follows such a value through registers and memory, and reports
 * its origin only once it reaches global memory, an address or a branch.
 *
 * <p>An origin is one int: the reason, and the line that read the value once a line has.
 */
public enum Undefined {
    NEVER_WRITTEN("shared memory that no thread had written yet. Write it first, and then call __syncthreads()"),
    COPY_UNDER_WAY("shared memory that a cp.async was still filling. Wait for its group, and then for the block"),
    ABSENT_LANE("a lane that took no part in the shuffle. Has a thread returned early, or is the last warp not full?");

    private final String words;

    Undefined(String words) {
        this.words = words;
    }

    /** The origin of a word that no line has read yet. */
    @SuppressWarnings("EnumOrdinal") // Never stored.
    public int origin() {
        return ordinal() + 1;
    }

    /** The origin after this line has read the value. The first reader is kept. */
    public static int readAt(int origin, int line) {
        return line(origin) == 0 ? origin | line << 2 : origin;
    }

    static int line(int origin) {
        return origin >> 2;
    }

    static String describe(int origin) {
        String words = values()[(origin & 3) - 1].words;
        return words.endsWith("?") ? words : words + ".";
    }
}
