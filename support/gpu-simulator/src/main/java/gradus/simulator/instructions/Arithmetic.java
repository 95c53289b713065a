package gradus.simulator.instructions;

import gradus.simulator.machine.Addresses;
import gradus.simulator.machine.Frame;
import gradus.simulator.machine.Operation;
import gradus.simulator.math.Comparisons;
import gradus.simulator.math.Conversions;
import gradus.simulator.math.FloatMath;
import gradus.simulator.math.IntegerMath;
import gradus.simulator.math.LaneFunction;
import gradus.simulator.math.MissingInstructionException;
import gradus.simulator.ptx.PtxType;
import gradus.simulator.ptx.Space;
import gradus.simulator.ptx.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** The instructions that read and write only a thread's own registers. */
final class Arithmetic {
    private Arithmetic() {}

    static Operation of(Statement s, Operands operands) {
        if (s.opcode().equals("mov")) {
            return move(s, operands);
        } else if (s.opcode().equals("setp")) {
            return compare(s, operands);
        } else if (s.has("cc") || List.of("addc", "subc", "madc").contains(s.opcode())) {
            return withCarry(s, operands);
        }
        LaneFunction function = function(s);
        int to = operands.register(s.operand(0));
        int[] from = IntStream.rangeClosed(1, 4).map(i -> operands.source(s, i)).toArray();
        return switch (s.fullName()) {
            case "and.pred", "or.pred" -> logic(function, s.opcode().equals("or"), to, from);
            default -> s.opcode().equals("selp") ? select(function, to, from) : new LaneOperation(function, to, from);
        };
    }

    static Operation inOrder(List<Operation> operations) {
        Operation[] all = operations.toArray(Operation[]::new);
        return (warp, lanes) -> {
            for (Operation operation : all) {
                operation.run(warp, lanes);
            }
        };
    }

    private static LaneFunction function(Statement s) {
        long window = Addresses.genericOffset(s.space());
        Space space = s.space() == Space.CONSTANT ? Space.GLOBAL : s.space();
        return switch (s.opcode()) {
            case "selp" -> (a, b, c, _) -> c != 0 ? a : b;
            case "set" -> Comparisons.asNumber(s);
            case "cvt" -> Conversions.of(s);
            case "cvta" -> s.has("to") ? (a, _, _, _) -> a - window : (a, _, _, _) -> a + window;
            case "isspacep" -> (a, _, _, _) -> Addresses.spaceOf(a) == space ? 1 : 0;
            default -> s.type().isFloat() ? FloatMath.of(s.opcode(), s) : IntegerMath.of(s.opcode(), s);
        };
    }

    /** Garbage in the input that is not selected does no harm. */
    private static Operation select(LaneFunction function, int target, int[] from) {
        return new LaneOperation(function, target, from) {
            @Override
            int unaffectedLanes(Frame frame) {
                int first = frame.lanesWhere(c);
                return ~(frame.undefinedLanes(c)
                        | (first & frame.undefinedLanes(a))
                        | (~first & frame.undefinedLanes(b)));
            }
        };
    }

    /** One false input decides an "and", and one true input an "or", whatever the other is. */
    private static Operation logic(LaneFunction function, boolean deciding, int target, int[] from) {
        return new LaneOperation(function, target, from) {
            @Override
            int unaffectedLanes(Frame frame) {
                int flip = deciding ? 0 : -1;
                return ((frame.lanesWhere(a) ^ flip) & ~frame.undefinedLanes(a))
                        | ((frame.lanesWhere(b) ^ flip) & ~frame.undefinedLanes(b));
            }
        };
    }

    /** With braces, a move packs narrow registers into a wide one, or unpacks one. */
    private static Operation move(Statement s, Operands operands) {
        int[] to = operands.registers(s.members(0)), from = operands.sources(s, 1);
        int bits = s.type().bits() / Math.max(to.length, from.length);
        long mask = -1L >>> (Long.SIZE - bits);
        if (from.length > 1) {
            LaneFunction pack =
                    (a, b, c, d) -> (a & mask) | (b & mask) << bits | (c & mask) << (2 * bits) | d << (3 * bits);
            return new LaneOperation(pack, to[0], from);
        }
        List<Operation> parts = new ArrayList<>();
        for (int i = 0; i < to.length; i++) {
            int shift = i * bits;
            parts.add(new LaneOperation((a, _, _, _) -> a >>> shift & mask, to[i], from));
        }
        return parts.size() == 1 ? parts.getFirst() : inOrder(parts);
    }

    /** {@code setp p|q} also gives the opposite comparison. */
    private static Operation compare(Statement s, Operands operands) {
        int[] to = operands.registers(s.members(0));
        int[] from = {operands.source(s, 1), operands.source(s, 2), operands.source(s, 3)};
        Operation first = new LaneOperation(Comparisons.of(s, false), to[0], from);
        return to.length == 1
                ? first
                : inOrder(List.of(first, new LaneOperation(Comparisons.of(s, true), to[1], from)));
    }

    /** The steps of sums that are wider than a register: {@code .cc} sets the carry, and addc and its kin use it. */
    private static Operation withCarry(Statement s, Operands operands) {
        PtxType type = s.type();
        if (type.isFloat()) {
            throw new MissingInstructionException();
        }
        int carry = operands.scratch("carry"), result = operands.scratch("result");
        int carryIn = s.opcode().endsWith("c") ? carry : Frame.ZERO;
        int a = operands.source(s, 1), b = operands.source(s, 2);
        List<Operation> steps = new ArrayList<>();
        if (s.opcode().startsWith("mad")) {
            steps.add(new LaneOperation(IntegerMath.of("mul", s), operands.scratch("product"), a, b));
            a = operands.scratch("product");
            b = operands.source(s, 3);
        }
        boolean subtracts = s.opcode().startsWith("sub");
        steps.add(new LaneOperation(
                subtracts ? (x, y, z, _) -> x - y - z : (x, y, z, _) -> x + y + z, result, a, b, carryIn));
        if (s.has("cc")) {
            steps.add(new LaneOperation(IntegerMath.carry(type, subtracts), carry, a, b, carryIn));
        }
        steps.add(new LaneOperation((x, _, _, _) -> x, operands.register(s.operand(0)), result));
        return inOrder(steps);
    }
}
