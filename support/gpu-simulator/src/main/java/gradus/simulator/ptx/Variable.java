package gradus.simulator.ptx;

import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A variable in memory, or a function's parameter.
 *
 * @param bytes zero for an {@code extern __shared__} array, whose size the launch gives
 * @param initial the values of its first elements. The others are zero
 */
public record Variable(String name, Space space, PtxType type, long bytes, List<PtxOperand> initial, Scope scope)
        implements Scope.Meaning {

    /** C++ mangles a function's static variable {@code tile} as _ZZ, the function, E, and then 4tile. */
    private static final Pattern MANGLED = Pattern.compile("_ZZ.*E\\d+([A-Za-z_]\\w*?)(_\\d+)?");

    /** The name that the source gave it. */
    public String sourceName() {
        Matcher mangled = MANGLED.matcher(name);
        return mangled.matches() ? mangled.group(1) : name;
    }
}
