package gradus.simulator.ptx;

import java.util.Optional;

/** The memory that a variable lies in, or that an instruction names. A generic address may point into any. */
public enum Space {
    GENERIC,
    GLOBAL,
    CONSTANT,
    SHARED,
    /** One thread's own: its local arrays, and the parameters of its functions. */
    LOCAL;

    static Optional<Space> named(String name) {
        return Optional.ofNullable(
                switch (name) {
                    case "global" -> GLOBAL;
                    case "const" -> CONSTANT;
                    case "shared", "shared::cta" -> SHARED;
                    case "local", "param", "param::entry", "param::func" -> LOCAL;
                    default -> null;
                });
    }
}
