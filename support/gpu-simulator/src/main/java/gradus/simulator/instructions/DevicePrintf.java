package gradus.simulator.instructions;

import gradus.simulator.machine.Addresses;
import gradus.simulator.machine.Fault.Kind;
import gradus.simulator.machine.Frame;
import gradus.simulator.machine.MemoryUnit;
import gradus.simulator.machine.Operation;
import gradus.simulator.machine.Warp;
import gradus.simulator.ptx.Space;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.List;
import java.util.Locale;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** {@code printf} and {@code assert} in a kernel. An object reads one thread's arguments, in order. */
final class DevicePrintf {
    /** Flags, width, precision, size and letter. */
    private static final Pattern CONVERSION =
            Pattern.compile("%([-+ #0]*)(\\d{0,3}|\\*)(?:\\.(\\d{0,3}|\\*))?(hh?|ll?|z)?([diuoxXcspfFeEgGaA%])");

    private final Warp warp;
    private final MemoryUnit memory;

    /** The thread's bit. */
    private final int lane;

    private long nextArgument;

    private DevicePrintf(Warp warp, int lane) {
        this.warp = warp;
        this.lane = lane;
        memory = warp.block.launch.memory;
    }

    /** The parameters hold pointers to the format and to its arguments. */
    static Operation printf(List<Integer> parameters) {
        int format = parameters.get(0), arguments = parameters.get(1);
        return (warp, lanes) -> {
            for (int rest = lanes; rest != 0; rest &= rest - 1) {
                DevicePrintf call = new DevicePrintf(warp, rest & -rest);
                call.nextArgument = call.parameter(arguments);
                warp.block.launch.print(() -> CONVERSION
                        .matcher(call.string(call.parameter(format)))
                        .replaceAll(conversion -> Matcher.quoteReplacement(call.convert(conversion))));
            }
        };
    }

    static Operation failedAssertion(List<Integer> parameters) {
        int condition = parameters.getFirst();
        return (warp, lanes) -> {
            DevicePrintf call = new DevicePrintf(warp, lanes);
            throw warp.fault(Kind.TRAP, lanes, "fails assert(" + call.string(call.parameter(condition)) + ").");
        };
    }

    private long parameter(int variable) {
        long frame = Addresses.genericOffset(Space.LOCAL) + warp.frame().registers[Frame.START];
        return memory.read(warp, lane, frame + Addresses.ofLocalVariable(variable), Long.BYTES);
    }

    private String string(long address) {
        return address == 0 ? "(null)" : memory.readString(warp, lane, address);
    }

    private long argument(int bytes) {
        nextArgument = Math.ceilDiv(nextArgument, bytes) * bytes + bytes;
        return memory.read(warp, lane, nextArgument - bytes, bytes);
    }

    private int count(String digits) {
        return digits.equals("*") ? (int) argument(Integer.BYTES) % 1000 : Integer.parseInt("0" + digits);
    }

    private String convert(MatchResult conversion) {
        String flags = conversion.group(1), size = String.valueOf(conversion.group(4));
        int width = count(conversion.group(2)),
                precision = conversion.group(3) == null ? -1 : count(conversion.group(3));
        char letter = conversion.group(5).charAt(0);
        boolean wide = size.startsWith("l") || size.equals("z");
        String text = switch (Character.toLowerCase(letter)) {
            case '%' -> "%";
            case 'c' -> String.valueOf((char) (argument(Integer.BYTES) & 0xff));
            case 's' -> {
                String string = string(argument(Long.BYTES));
                yield precision < 0 ? string : string.substring(0, Math.min(precision, string.length()));
            }
            case 'p' -> "0x" + Long.toHexString(argument(Long.BYTES));
            case 'd', 'i' ->
                withDigits(Long.toString(wide ? argument(Long.BYTES) : (int) argument(Integer.BYTES)), precision);
            case 'u', 'o', 'x' -> {
                long value = wide ? argument(Long.BYTES) : argument(Integer.BYTES) & 0xffffffffL;
                String prefix = flags.contains("#") && letter != 'u' && value != 0 ? (letter == 'o' ? "0" : "0x") : "";
                yield prefix
                        + withDigits(
                                Long.toUnsignedString(value, letter == 'u' ? 10 : letter == 'o' ? 8 : 16), precision);
            }
            default ->
                real(
                        Double.longBitsToDouble(argument(Long.BYTES)),
                        Character.toLowerCase(letter),
                        precision < 0 ? 6 : precision);
        };
        if ("difega".indexOf(Character.toLowerCase(letter)) >= 0 && !text.startsWith("-")) {
            text = (flags.contains("+") ? "+" : flags.contains(" ") ? " " : "") + text;
        }
        text = Character.isUpperCase(letter) ? text.toUpperCase(Locale.ROOT) : text;
        int missing = Math.max(0, Math.abs(width) - text.length());
        if (flags.contains("-") || width < 0) {
            return text + " ".repeat(missing);
        }
        return flags.contains("0") ? withZeros(text, missing) : " ".repeat(missing) + text;
    }

    private static String withDigits(String number, int digits) {
        return withZeros(number, Math.max(0, digits - number.replace("-", "").length()));
    }

    private static String withZeros(String number, int zeros) {
        return number.replaceFirst("^([-+ ]?(0[xX])?)", "$1" + "\\0".repeat(zeros));
    }

    /** C rounds the exact binary value to even, which Java's own formats do not. */
    private static String real(double x, char letter, int precision) {
        String sign = Double.doubleToRawLongBits(x) < 0 ? "-" : "";
        if (!Double.isFinite(x) || letter == 'a') {
            return Double.isNaN(x) ? "nan" : Double.isInfinite(x) ? sign + "inf" : Double.toHexString(x);
        }
        BigDecimal exact = new BigDecimal(Math.abs(x));
        if (letter == 'f') {
            return sign + exact.setScale(precision, RoundingMode.HALF_EVEN).toPlainString();
        }
        int digits = letter == 'e' ? precision + 1 : Math.max(1, precision);
        BigDecimal rounded = exact.round(new MathContext(digits, RoundingMode.HALF_EVEN));
        int exponent = x == 0 ? 0 : rounded.precision() - rounded.scale() - 1;
        if (letter == 'g' && exponent >= -4 && exponent < digits) {
            return sign + rounded.stripTrailingZeros().toPlainString();
        }
        BigDecimal mantissa = rounded.movePointLeft(exponent).setScale(digits - 1, RoundingMode.HALF_EVEN);
        return sign
                + (letter == 'g' ? mantissa.stripTrailingZeros() : mantissa).toPlainString()
                + String.format(Locale.ROOT, "e%+03d", exponent);
    }
}
