package gradus.core;

import java.util.Map;
import java.util.Optional;

/**
 * One way to compute a workload. A public class with a public constructor, named in {@code
 * META-INF/services/gradus.core.Variant}, appears in every command.
 *
 * <p>Every variant is constructed at start-up on every machine, so its constructor, {@link #rung()} and {@link
 * #role()} must not touch a native library or the Vector API.
 */
public interface Variant {

    /** What a variant is there for. */
    enum Role {
        /** Ours, and a lesson. */
        RUNG,
        /** Somebody else's library, to measure ours against. */
        YARDSTICK,
        /** Hands the work to a rung. */
        CHOOSER
    }

    /** The id of the workload that it computes, such as "matmul". */
    String workload();

    Rung rung();

    default String name() {
        return rung().name();
    }

    default Role role() {
        return Role.RUNG;
    }

    default Traits traits() {
        return Traits.NONE;
    }

    /** Why this variant cannot run on this machine, and the cure; empty if it can. */
    default Optional<String> obstacle(Settings settings) {
        return Optional.empty();
    }

    /** What makes this variant run badly on this machine, such as emulated vectors; empty if nothing does. */
    default Optional<String> warning() {
        return Optional.empty();
    }

    /** The most threads that it can use, however many the settings give it. A library may be built for only one. */
    default int mostThreads() {
        return Integer.MAX_VALUE;
    }

    /** Variables that make this variant faster if its process starts with them. It must be right without them. */
    default Map<String, String> environment() {
        return Map.of();
    }

    /** Throws {@link UnavailableException} if there is an {@link #obstacle}. */
    default void requireAvailable(Settings settings) {
        obstacle(settings).ifPresent(obstacle -> {
            throw new UnavailableException(name() + " cannot run here: " + obstacle);
        });
    }
}
