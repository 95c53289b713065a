package gradus.core;

import java.util.Optional;

/** Whether the incubating Vector API can be used, answered without loading any of its classes. */
public final class VectorModule {
    public static final String NAME = "jdk.incubator.vector";

    private VectorModule() {}

    /** Why the Vector API is out of reach, and the cure; empty if it is there. */
    public static Optional<String> obstacle() {
        try {
            Class.forName(NAME + ".FloatVector", false, VectorModule.class.getClassLoader());
            return Optional.empty();
        } catch (ClassNotFoundException e) {
            return Optional.of("the Vector API is not loaded. Start java with --add-modules " + NAME + ".");
        }
    }
}
