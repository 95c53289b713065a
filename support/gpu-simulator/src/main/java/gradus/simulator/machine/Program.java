package gradus.simulator.machine;

import gradus.simulator.ptx.SourceLine;
import gradus.simulator.ptx.Variable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A module that is loaded on one device. It is filled while it is decoded, and does not change afterwards. */
public final class Program {
    /** The race check has this many bits for a line. */
    static final int LINE_BITS = 15;

    /** Every {@code extern __shared__} array starts at the same address, which has this number. */
    static final int DYNAMIC_SHARED = 0;

    private final Map<String, Routine> routines = new HashMap<>();
    private final List<Variable> sharedVariables = new ArrayList<>();
    private final List<SourceLine> lines = new ArrayList<>(List.of(SourceLine.UNKNOWN));
    private final Map<SourceLine, Integer> lineNumbers = new HashMap<>();

    public void add(Routine routine) {
        routines.put(routine.source().name(), routine);
    }

    public Optional<Routine> routine(String name) {
        return Optional.ofNullable(routines.get(name));
    }

    /** The address of a variable in the shared space. */
    public long sharedAddress(Variable variable) {
        if (variable.bytes() > 0 && !sharedVariables.contains(variable)) {
            sharedVariables.add(variable);
        }
        return Addresses.ofSharedVariable(
                variable.bytes() == 0 ? DYNAMIC_SHARED : sharedVariables.indexOf(variable) + 1);
    }

    /** A small number that stands for the line in counts and in the race check. */
    public int lineNumber(SourceLine line) {
        return lineNumbers.computeIfAbsent(
                line, _ -> lines.size() < 1 << LINE_BITS && lines.add(line) ? lines.size() - 1 : 0);
    }

    List<SourceLine> lines() {
        return lines;
    }

    /** The static ones. Their numbers start at 1. */
    List<Variable> sharedVariables() {
        return sharedVariables;
    }
}
