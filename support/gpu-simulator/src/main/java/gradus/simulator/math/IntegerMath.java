package gradus.simulator.math;

import static gradus.simulator.ptx.PtxType.S32;
import static gradus.simulator.ptx.PtxType.U32;

import gradus.simulator.ptx.PtxType;
import gradus.simulator.ptx.Statement;

/** Integer arithmetic, logic and bit fields. A result may have anything in the bits above its type. */
public final class IntegerMath {
    private IntegerMath() {}

    /** The function of {@code opcode}, with the statement's type and modifiers. */
    public static LaneFunction of(String opcode, Statement statement) {
        PtxType t = statement.type();
        if (statement.has("sat")) {
            return saturating(opcode);
        }
        return switch (opcode) {
            case "add" -> (a, b, _, _) -> a + b;
            case "sub" -> (a, b, _, _) -> a - b;
            case "mul", "mad" -> multiplyAdd(statement);
            case "mul24", "mad24" -> multiplyAdd24(t, statement.has("hi") ? 16 : 0);
            case "div" -> (a, b, _, _) -> divide(t, t.extend(a), t.extend(b));
            case "rem" -> (a, b, _, _) -> t.extend(b) == 0 ? -1 : a - b * divide(t, t.extend(a), t.extend(b));
            case "abs" -> (a, _, _, _) -> Math.abs(t.extend(a));
            case "neg" -> (a, _, _, _) -> -a;
            case "min" -> (a, b, _, _) -> t.compare(a, b) < 0 ? a : b;
            case "max" -> (a, b, _, _) -> t.compare(a, b) > 0 ? a : b;
            case "sad" -> (a, b, c, _) -> c + (t.compare(a, b) < 0 ? b - a : a - b);
            case "dp4a" -> dotProductOfBytes(statement.types().getFirst(), t);
            case "and" -> (a, b, _, _) -> a & b;
            case "or" -> (a, b, _, _) -> a | b;
            case "xor" -> (a, b, _, _) -> a ^ b;
            case "not" -> t == PtxType.PRED ? (a, _, _, _) -> a ^ 1 : (a, _, _, _) -> ~a;
            case "cnot" -> (a, _, _, _) -> t.extend(a) == 0 ? 1 : 0;
            case "lop3" -> IntegerMath::lookUpBits;
            case "shl" -> (a, b, _, _) -> U32.extend(b) >= Long.SIZE ? 0 : a << b;
            case "shr" -> (a, b, _, _) -> shiftRight(t, a, U32.extend(b));
            case "shf" -> funnelShift(statement.has("l"), statement.has("clamp"));
            case "popc" -> (a, _, _, _) -> Long.bitCount(t.extend(a));
            case "clz" -> (a, _, _, _) -> Long.numberOfLeadingZeros(t.extend(a)) - (Long.SIZE - t.bits());
            case "brev" -> (a, _, _, _) -> Long.reverse(a) >>> (Long.SIZE - t.bits());
            case "bfind" -> highestBit(t, statement.has("shiftamt"));
            case "fns" -> (a, b, c, _) -> nthSetBit((int) a, (int) b, (int) c);
            case "bfe" -> (a, b, c, _) -> extractField(t, a, (int) b & 0xff, (int) c & 0xff);
            case "bfi" -> (a, b, c, d) -> insertField(a, b, (int) c & 0xff, (int) d & 0xff);
            case "prmt" -> permuteBytes(statement);
            default -> throw new MissingInstructionException();
        };
    }

    /** The carry out of a + b + c, or the borrow out of a - b - c, where c is 0 or 1. */
    public static LaneFunction carry(PtxType type, boolean subtracts) {
        PtxType t = type.bits() == Long.SIZE ? PtxType.U64 : U32;
        return subtracts
                ? (a, b, c, _) -> t.compare(a, b) < c ? 1 : 0
                : (a, b, c, _) -> t.compare(a + b + c, a) < c ? 1 : 0;
    }

    /** The operand that {@code mul} lacks is zero. */
    private static LaneFunction multiplyAdd(Statement statement) {
        PtxType t = statement.type();
        if (statement.has("lo")) {
            return (a, b, c, _) -> a * b + c;
        } else if (statement.has("wide")) {
            return (a, b, c, _) -> t.extend(a) * t.extend(b) + c;
        } else if (t.bits() < Long.SIZE) {
            return (a, b, c, _) -> ((t.extend(a) * t.extend(b)) >> t.bits()) + c;
        }
        return (a, b, c, _) -> (t.isSigned() ? Math.multiplyHigh(a, b) : Math.unsignedMultiplyHigh(a, b)) + c;
    }

    private static LaneFunction multiplyAdd24(PtxType t, int shift) {
        return (a, b, c, _) -> ((extractField(t, a, 0, 24) * extractField(t, b, 0, 24)) >> shift) + c;
    }

    private static LaneFunction saturating(String opcode) {
        long sign = switch (opcode) {
            case "add" -> 1;
            case "sub" -> -1;
            default -> throw new MissingInstructionException();
        };
        return (a, b, _, _) -> Math.clamp(S32.extend(a) + sign * S32.extend(b), Integer.MIN_VALUE, Integer.MAX_VALUE);
    }

    /** A GPU does not fault on a division by zero. It gives all ones. */
    private static long divide(PtxType t, long a, long b) {
        return b == 0 ? -1 : t.isSigned() ? a / b : Long.divideUnsigned(a, b);
    }

    private static LaneFunction dotProductOfBytes(PtxType typeOfA, PtxType typeOfB) {
        return (a, b, c, _) -> {
            long sum = c;
            for (int bit = 0; bit < Integer.SIZE; bit += Byte.SIZE) {
                sum += extractField(typeOfA, a, bit, Byte.SIZE) * extractField(typeOfB, b, bit, Byte.SIZE);
            }
            return sum;
        };
    }

    private static long lookUpBits(long a, long b, long c, long truthTable) {
        long result = 0;
        for (int row = 0; row < 8; row++) {
            if ((truthTable >> row & 1) != 0) {
                result |= ((row & 4) != 0 ? a : ~a) & ((row & 2) != 0 ? b : ~b) & ((row & 1) != 0 ? c : ~c);
            }
        }
        return result;
    }

    private static long shiftRight(PtxType t, long a, long bits) {
        return t.isSigned() ? t.extend(a) >> Math.min(bits, 63) : bits >= Long.SIZE ? 0 : t.extend(a) >>> bits;
    }

    private static LaneFunction funnelShift(boolean left, boolean clamps) {
        return (low, high, c, _) -> {
            long both = high << 32 | U32.extend(low), bits = clamps ? Math.min(U32.extend(c), 32) : c & 31;
            return left ? both << bits >>> 32 : both >>> bits;
        };
    }

    private static LaneFunction highestBit(PtxType t, boolean asShift) {
        return (a, _, _, _) -> {
            long value = t.extend(a);
            int bit = 63 - Long.numberOfLeadingZeros(t.isSigned() && value < 0 ? ~value : value);
            return asShift && bit >= 0 ? t.bits() - 1 - bit : bit;
        };
    }

    private static long nthSetBit(int mask, int base, int n) {
        int left = Math.max(1, Math.abs(n));
        for (int bit = base; bit >= 0 && bit < Integer.SIZE; bit += n == 0 ? Integer.SIZE : Integer.signum(n)) {
            if ((mask >> bit & 1) != 0 && --left == 0) {
                return bit;
            }
        }
        return -1;
    }

    private static long extractField(PtxType t, long a, int start, int length) {
        int unused = Long.SIZE - Math.min(length, Long.SIZE);
        long field = shiftRight(t, a, start) << unused;
        return length == 0 ? 0 : t.isSigned() ? field >> unused : field >>> unused;
    }

    private static long insertField(long field, long into, int start, int length) {
        long mask = start >= Long.SIZE ? 0 : (length >= Long.SIZE ? -1 : (1L << length) - 1) << start;
        return (into & ~mask) | (field << start & mask);
    }

    private static LaneFunction permuteBytes(Statement statement) {
        if (statement.words().size() > 2) {
            throw new MissingInstructionException();
        }
        return (low, high, selectors, _) -> {
            long bytes = high << 32 | U32.extend(low), result = 0;
            for (int i = 0; i < Integer.BYTES; i++) {
                long selector = selectors >> (4 * i);
                byte picked = (byte) (bytes >> (8 * (selector & 7)));
                result |= (((selector & 8) != 0 ? picked >> 7 : picked) & 0xffL) << (8 * i);
            }
            return result;
        };
    }
}
