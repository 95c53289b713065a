package gradus.simulator.math;

import gradus.simulator.ptx.PtxType;
import gradus.simulator.ptx.Statement;

/** {@code setp} and {@code set}. A comparison is the set of outcomes for which it holds. */
public final class Comparisons {
    private static final int LESS = 1;
    private static final int EQUAL = 2;
    private static final int GREATER = 4;
    private static final int UNORDERED = 8;

    private Comparisons() {}

    /** 1 or 0. The comparison, or its opposite, may be combined with a predicate in the third register. */
    public static LaneFunction of(Statement statement, boolean opposite) {
        int outcomes = outcomes(statement.words().get(1));
        LaneFunction test = test(statement, opposite ? ~outcomes : outcomes);
        return switch (statement.oneOf("and", "or", "xor")) {
            case "and" -> (a, b, c, _) -> test.apply(a, b, 0, 0) & c;
            case "or" -> (a, b, c, _) -> test.apply(a, b, 0, 0) | c;
            case "xor" -> (a, b, c, _) -> test.apply(a, b, 0, 0) ^ c;
            default -> test;
        };
    }

    /** For {@code set}, whose truth is 1.0 or all ones. */
    public static LaneFunction asNumber(Statement statement) {
        PtxType result = statement.types().getFirst();
        long truth = result.isFloat() ? FloatFormat.of(result).truncated(1) : -1;
        LaneFunction test = of(statement, false);
        return (a, b, c, _) -> test.apply(a, b, c, 0) * truth;
    }

    private static LaneFunction test(Statement statement, int outcomes) {
        PtxType type = statement.type();
        if (!type.isFloat()) {
            return (a, b, _, _) -> outcomes >> (Integer.signum(type.compare(a, b)) + 1) & 1;
        } else if (type == PtxType.F16X2 || type == PtxType.BF16X2) {
            throw new MissingInstructionException();
        }
        FloatFormat format = FloatFormat.of(type);
        boolean flushes = statement.has("ftz");
        return (a, b, _, _) -> {
            double x = flushes ? format.flushed(format.value(a)) : format.value(a);
            double y = flushes ? format.flushed(format.value(b)) : format.value(b);
            return (outcomes & (x < y ? LESS : x == y ? EQUAL : x > y ? GREATER : UNORDERED)) != 0 ? 1 : 0;
        };
    }

    private static int outcomes(String comparison) {
        return switch (comparison) {
            case "eq" -> EQUAL;
            case "ne" -> LESS | GREATER;
            case "lt", "lo" -> LESS;
            case "le", "ls" -> LESS | EQUAL;
            case "gt", "hi" -> GREATER;
            case "ge", "hs" -> GREATER | EQUAL;
            case "num" -> LESS | EQUAL | GREATER;
            case "nan" -> UNORDERED;
            case "equ", "neu", "ltu", "leu", "gtu", "geu" -> outcomes(comparison.substring(0, 2)) | UNORDERED;
            default -> throw new MissingInstructionException();
        };
    }
}
