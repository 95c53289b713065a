package gradus.simulator.machine;

import gradus.core.Words;
import gradus.simulator.ptx.Space;

/** The memory operand of an instruction: {@code bytes} at the address in register {@code base}, plus {@code offset}. */
public record Access(Space space, int base, long offset, int bytes, Order order, Verb verb) {

    /** What the thread does, as a message says it. */
    public enum Verb {
        READS,
        WRITES,
        UPDATES;

        @Override
        public String toString() {
            return Words.of(this);
        }
    }

    /** How an access gets on with other threads' accesses to the same word. */
    public enum Order {
        PLAIN,
        VOLATILE,
        /** A load or store that is atomic, such as {@code ld.acquire}. */
        ATOMIC,
        /** An atomic read-modify-write. */
        UPDATE
    }

    /** Serves those lanes of a request whose addresses lie in one region. */
    @FunctionalInterface
    public interface Server {
        void serve(Region region, int[] offsets, int lanes);
    }
}
