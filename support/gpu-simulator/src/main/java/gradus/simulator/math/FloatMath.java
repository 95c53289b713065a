package gradus.simulator.math;

import gradus.simulator.ptx.PtxType;
import gradus.simulator.ptx.Statement;
import java.math.BigDecimal;
import java.util.function.DoubleUnaryOperator;

/**
 * Floating-point arithmetic. What IEEE 754 defines has the GPU's bits. The {@code .approx} instructions are computed
 * to the nearest value, from which the GPU's may differ in the last bits.
 */
public final class FloatMath {
    private final Statement statement;
    private final FloatFormat format;
    private final Rounding rounding;
    private final boolean flushes;

    private FloatMath(Statement statement) {
        this.statement = statement;
        format = FloatFormat.of(statement.type());
        rounding = Rounding.of(statement);
        flushes = statement.has("ftz");
    }

    /** The function of {@code opcode}, with the statement's type and modifiers. */
    public static LaneFunction of(String opcode, Statement statement) {
        if (statement.fullName().equals("fma.rn.f32")) { // Most of a matrix product, so it has a short cut.
            return (a, b, c, _) -> {
                float sum = Math.fma(asFloat(a), asFloat(b), asFloat(c));
                return Float.isNaN(sum) ? Integer.MAX_VALUE : Float.floatToRawIntBits(sum);
            };
        }
        FloatMath math = new FloatMath(statement);
        LaneFunction one = math.withLimits(math.function(opcode));
        boolean isPair = statement.type() == PtxType.F16X2 || statement.type() == PtxType.BF16X2;
        return isPair
                ? (a, b, c, _) -> (one.apply(a, b, c, 0) & 0xffff) | one.apply(a >> 16, b >> 16, c >> 16, 0) << 16
                : one;
    }

    private LaneFunction function(String opcode) {
        long sign = 1L << (format == FloatFormat.F64 ? 63 : format == FloatFormat.F32 ? 31 : 15);
        return switch (opcode) {
            case "add" -> (a, b, _, _) -> sum(in(a), in(b));
            case "sub" -> (a, b, _, _) -> sum(in(a), -in(b));
            case "mul" -> (a, b, _, _) -> product(in(a), in(b));
            case "fma", "mad" -> (a, b, c, _) -> fused(in(a), in(b), in(c));
            case "div" -> (a, b, _, _) -> quotient(in(a), in(b));
            case "rcp" -> (a, _, _, _) -> quotient(1, in(a));
            case "sqrt" -> (a, _, _, _) -> root(in(a));
            case "abs" -> (a, _, _, _) -> a & ~sign;
            case "neg" -> (a, _, _, _) -> a ^ sign;
            case "copysign" -> (a, b, _, _) -> (a & sign) | (b & ~sign);
            case "min" -> extreme(false);
            case "max" -> extreme(true);
            case "rsqrt" -> unary(x -> 1 / Math.sqrt(x));
            case "sin" -> unary(StrictMath::sin);
            case "cos" -> unary(StrictMath::cos);
            case "tanh" -> unary(StrictMath::tanh);
            case "ex2" -> unary(x -> StrictMath.pow(2, x));
            case "lg2" -> unary(x -> StrictMath.log(x) / StrictMath.log(2));
            case "testp" -> test(statement.words().get(1));
            default -> throw new MissingInstructionException();
        };
    }

    /** Applies {@code .ftz}, {@code .sat} and {@code .relu} to a result. */
    private LaneFunction withLimits(LaneFunction function) {
        boolean saturates = statement.has("sat"), relu = statement.has("relu");
        if (!flushes && !saturates && !relu) {
            return function;
        }
        return (a, b, c, d) -> {
            double x = in(function.apply(a, b, c, d));
            return format.bits(saturates ? saturated(x) : relu ? Math.max(x, 0) : x, rounding);
        };
    }

    static double saturated(double x) {
        return x > 0 ? Math.min(x, 1) : 0;
    }

    private static float asFloat(long register) {
        return Float.intBitsToFloat((int) register);
    }

    private double in(long register) {
        return flushes ? format.flushed(format.value(register)) : format.value(register);
    }

    private long sum(double a, double b) {
        // A sum that cancels is -0 when rounding down, and +0 otherwise.
        double sum = rounding == Rounding.DOWN ? -(-a - b) : a + b, partOfB = sum - a;
        return format.bits(sum, (a - (sum - partOfB)) + (b - partOfB), rounding);
    }

    private long product(double a, double b) {
        return format.bits(a * b, Math.fma(a, b, -(a * b)), rounding);
    }

    private long fused(double a, double b, double c) {
        if (format != FloatFormat.F64) {
            return sum(a * b, c); // A double holds this product exactly.
        }
        double nearest = Math.fma(a, b, c);
        if (rounding == Rounding.NEAREST_EVEN || !Double.isFinite(nearest)) {
            return format.bits(nearest, rounding);
        }
        BigDecimal exact = new BigDecimal(a).multiply(new BigDecimal(b)).add(new BigDecimal(c));
        return format.bits(nearest, exact.compareTo(new BigDecimal(nearest)), rounding);
    }

    private long quotient(double a, double b) {
        return format.bits(a / b, Math.fma(-(a / b), b, a) * Math.signum(b), rounding);
    }

    private long root(double a) {
        double root = Math.sqrt(a);
        return format.bits(root, Math.fma(-root, root, a), rounding);
    }

    private LaneFunction unary(DoubleUnaryOperator function) {
        return (a, _, _, _) -> format.bits(function.applyAsDouble(in(a)), rounding);
    }

    /** Unless the statement has {@code .NaN}, a number wins over a NaN. */
    private LaneFunction extreme(boolean largest) {
        boolean keepsNan = statement.has("NaN");
        return (a, b, _, _) -> {
            double x = in(a), y = in(b), both = largest ? Math.max(x, y) : Math.min(x, y);
            return format.bits(keepsNan ? both : Double.isNaN(x) ? y : Double.isNaN(y) ? x : both, rounding);
        };
    }

    private LaneFunction test(String property) {
        return switch (property) {
            case "finite" -> (a, _, _, _) -> Double.isFinite(in(a)) ? 1 : 0;
            case "infinite" -> (a, _, _, _) -> Double.isInfinite(in(a)) ? 1 : 0;
            case "number" -> (a, _, _, _) -> Double.isNaN(in(a)) ? 0 : 1;
            case "notanumber" -> (a, _, _, _) -> Double.isNaN(in(a)) ? 1 : 0;
            default -> throw new MissingInstructionException();
        };
    }
}
