package gradus.simulator.machine;

/** A mistake in a kernel. The message names its kind, its source line and the thread. */
public final class Fault extends RuntimeException {

    /** One mistake can show in several ways. Of those that a block shows, the earliest here is the likeliest cause. */
    public enum Kind {
        DIVERGENT_BARRIER("A barrier that only some threads reach"),
        OUT_OF_BOUNDS("An access out of bounds"),
        MISALIGNED("A misaligned access"),
        TRAP("A trap"),
        ENDLESS_LOOP("An endless loop"),
        RACE_BETWEEN_WARPS("A race between warps"),
        RACE_BETWEEN_BLOCKS("A race between blocks"),
        RACE_BETWEEN_LANES("A race between lanes"),
        UNDEFINED_VALUE("An uninitialised read");

        private final String words;

        Kind(String words) {
            this.words = words;
        }
    }

    private final Kind kind;

    Fault(Kind kind, Object line, String detail) {
        super(kind.words + " at " + line + ": " + detail, null, false, false);
        this.kind = kind;
    }

    Kind kind() {
        return kind;
    }
}
