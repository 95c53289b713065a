package gradus.simulator.ptx;

import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The names that one pair of braces declares. */
public final class Scope {

    /** What a name stands for. */
    public sealed interface Meaning permits Register, Label, Variable {}

    public record Register(String name, Scope scope) implements Meaning {}

    /** {@code statement} is the number of the statement that follows the label. */
    public record Label(int statement) implements Meaning {}

    private final @Nullable Scope parent;
    private final Map<String, Meaning> names = new HashMap<>();

    /** {@code .reg .b32 %r<9>} declares %r0 to %r8, and is kept as "%r". */
    private final Set<String> registerFamilies = new HashSet<>();

    Scope(@Nullable Scope parent) {
        this.parent = parent;
    }

    void declare(String name, Meaning meaning) {
        names.put(name, meaning);
    }

    void declareRegisters(String family) {
        registerFamilies.add(family);
    }

    /** Empty for a function, and for a special register such as %tid.x. */
    public Optional<Meaning> find(String name) {
        Meaning meaning = names.get(name);
        if (meaning != null) {
            return Optional.of(meaning);
        }
        int end = name.length();
        while (end > 0 && Character.isDigit(name.charAt(end - 1))) {
            end--;
        }
        if (registerFamilies.contains(name.substring(0, end))) {
            return Optional.of(new Register(name, this));
        }
        return parent == null ? Optional.empty() : parent.find(name);
    }
}
