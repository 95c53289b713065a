package gradus.simulator.math;

import gradus.simulator.ptx.PtxType;
import gradus.simulator.ptx.Statement;
import java.util.function.LongToDoubleFunction;

/** {@code cvt}, between integers and floating-point formats of any width. */
public final class Conversions {
    private Conversions() {}

    public static LaneFunction of(Statement statement) {
        if (statement.types().size() != 2 || statement.has("pack")) {
            throw new MissingInstructionException();
        }
        PtxType to = statement.types().getFirst(), from = statement.type();
        if (!from.isFloat()) {
            return to.isFloat() ? integerToFloat(statement, to, from) : integerToInteger(statement, to, from);
        } else if (!to.isFloat()) {
            return floatToInteger(statement, to);
        }
        LaneFunction one = floatToFloat(statement, FloatFormat.of(to));
        boolean isPair = to == PtxType.F16X2 || to == PtxType.BF16X2;
        return isPair ? (high, low, _, _) -> one.apply(high, 0, 0, 0) << 16 | one.apply(low, 0, 0, 0) : one;
    }

    private static LaneFunction integerToInteger(Statement statement, PtxType to, PtxType from) {
        if (!statement.has("sat")) {
            return (a, _, _, _) -> to.extend(from.extend(a));
        }
        return (a, _, _, _) -> {
            long value = from.extend(a);
            boolean negative = from.isSigned() && value < 0;
            return negative ? Math.max(value, least(to)) : Long.compareUnsigned(value, most(to)) > 0 ? most(to) : value;
        };
    }

    private static LaneFunction integerToFloat(Statement statement, PtxType to, PtxType from) {
        FloatFormat format = FloatFormat.of(to);
        Rounding rounding = Rounding.of(statement);
        return (a, _, _, _) -> {
            // Each half is exact as a double, so their sum is rounded once and its error is known.
            long value = from.extend(a);
            double high = (from.isSigned() ? value >> 32 : value >>> 32) * 0x1p32, low = (double) (value & 0xffffffffL);
            double nearest = high + low;
            return format.bits(nearest, low - (nearest - high), rounding);
        };
    }

    /** A value out of range becomes the nearest in range. NaN becomes zero, or the top bit if a type has 64. */
    private static LaneFunction floatToInteger(Statement statement, PtxType to) {
        LongToDoubleFunction input = input(statement);
        boolean wide = to.bits() == Long.SIZE || statement.type() == PtxType.F64;
        long fromNan = wide ? to.extend(1L << (to.bits() - 1)) : 0;
        return (a, _, _, _) -> {
            double x = input.applyAsDouble(a);
            if (Double.isNaN(x)) {
                return fromNan;
            } else if (to == PtxType.U64) {
                return x >= 0x1p63 ? (long) (x - 0x1p63) + Long.MIN_VALUE : Math.max(0, (long) x);
            }
            return Math.clamp((long) x, least(to), most(to));
        };
    }

    private static LaneFunction floatToFloat(Statement statement, FloatFormat to) {
        LongToDoubleFunction input = input(statement);
        Rounding rounding = Rounding.of(statement);
        boolean saturates = statement.has("sat");
        double most = statement.has("satfinite") ? to.largest() : Double.POSITIVE_INFINITY;
        double least = statement.has("relu") ? 0 : -most;
        return (a, _, _, _) -> {
            double x = input.applyAsDouble(a);
            return to.bits(saturates ? FloatMath.saturated(x) : Math.clamp(x, least, most), rounding);
        };
    }

    /** Reads the register, and rounds it to a whole number if the statement asks for one. */
    private static LongToDoubleFunction input(Statement statement) {
        FloatFormat format = FloatFormat.of(statement.type());
        Rounding rounding = Rounding.of(statement);
        boolean flushes = statement.has("ftz") && format == FloatFormat.F32;
        boolean whole = !statement.oneOf("rni", "rzi", "rmi", "rpi").isEmpty();
        return bits -> {
            double x = flushes ? format.flushed(format.value(bits)) : format.value(bits);
            return whole ? rounding.toInteger(x) : x;
        };
    }

    private static long least(PtxType type) {
        return type.isSigned() ? -1L << (type.bits() - 1) : 0;
    }

    private static long most(PtxType type) {
        return type.isSigned() ? ~least(type) : type.extend(-1);
    }
}
