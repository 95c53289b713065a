package gradus.epcomm.fabric;

import java.util.List;
import java.util.stream.Stream;

/**
 * The three choices that decide whether a signal can overtake its data on a {@link Fabric}.
 *
 * @param fenced whether the sender holds each signal back until its earlier writes are acknowledged
 */
public record Wiring(Ordering ordering, Atomic atomic, boolean fenced) {

    /** What the receiver's bus may do with the requests that come off the wire. */
    public enum Ordering {
        /** They take effect in the order sent. */
        STRICT,
        /** A write that is held up holds up nothing else. */
        RELAXED
    }

    /** How the receiver's network card updates a counter. */
    public enum Atomic {
        /** As one atomic request on the bus, which relaxed ordering lets pass earlier writes. */
        NATIVE,
        /** As a read and then a write. That is slower, and a read never passes an earlier write. */
        READ_MODIFY_WRITE
    }

    /** All eight, the unfenced ones first. */
    public static List<Wiring> all() {
        return Stream.of(false, true)
                .flatMap(fenced -> Stream.of(Ordering.values())
                        .flatMap(ordering ->
                                Stream.of(Atomic.values()).map(atomic -> new Wiring(ordering, atomic, fenced))))
                .toList();
    }

    public Wiring withFence() {
        return new Wiring(ordering, atomic, true);
    }
}
