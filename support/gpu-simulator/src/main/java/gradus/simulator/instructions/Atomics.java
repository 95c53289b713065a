package gradus.simulator.instructions;

import gradus.simulator.machine.Access;
import gradus.simulator.machine.Frame;
import gradus.simulator.machine.Operation;
import gradus.simulator.machine.Undefined;
import gradus.simulator.math.FloatMath;
import gradus.simulator.math.IntegerMath;
import gradus.simulator.math.LaneFunction;
import gradus.simulator.math.MissingInstructionException;
import gradus.simulator.ptx.PtxType;
import gradus.simulator.ptx.Space;
import gradus.simulator.ptx.Statement;
import java.util.List;

/** {@code atom}, and {@code red}, which returns nothing. Lanes take their turns in order. */
final class Atomics {
    private Atomics() {}

    static Operation update(Statement s, Operands operands) {
        PtxType type = LoadStore.type(s);
        int address = s.opcode().equals("atom") ? 1 : 0, bytes = type.bytes();
        int to = address == 1 ? operands.register(s.operand(0)) : operands.scratch("_");
        int b = operands.source(s, address + 1), c = operands.source(s, address + 2);
        // A loop around atomicCAS starts with a plain read, so atomicCAS does not count as a change that races.
        Access.Order order = s.has("cas") ? Access.Order.ATOMIC : Access.Order.UPDATE;
        Access access = operands.access(s, s.space(), address, bytes, order, Access.Verb.UPDATES);
        String opcode = s.oneOf("add", "and", "or", "xor", "min", "max", "inc", "dec", "exch", "cas");
        LaneFunction inShared = function(opcode, s);
        // The GPU's adder in global memory flushes subnormal floats to zero.
        LaneFunction inGlobal = type == PtxType.F32
                ? function(opcode, new Statement(null, List.of(opcode, "ftz", "f32"), List.of(), s.line()))
                : inShared;
        boolean mayPoll = !opcode.equals("min") && !opcode.equals("max"), systemWide = s.has("sys");
        boolean releases = s.has("release") || s.has("acq_rel");
        return (warp, lanes) -> warp.block.launch.memory.request(warp, access, lanes, (region, offsets, served) -> {
            Frame frame = warp.frame();
            long[] r = frame.registers;
            LaneFunction function = region.space() == Space.GLOBAL ? inGlobal : inShared;
            warp.requireDefined(b, served, "does an atomic update");
            warp.block.races.read(warp, access, region, offsets, served);
            boolean changed = false;
            int undefined = 0, origin = 0;
            for (int rest = served; rest != 0; rest &= rest - 1) {
                int lane = Integer.numberOfTrailingZeros(rest), offset = offsets[lane];
                long old = type.extend(region.read(offset, bytes));
                changed |= region.write(offset, bytes, function.apply(old, r[b + lane], r[c + lane], 0));
                r[to + lane] = old;
                if (region.undefined(offset) != 0) {
                    undefined |= 1 << lane;
                    origin = Undefined.readAt(region.undefined(offset), warp.line());
                    region.setUndefined(offset, bytes, opcode.equals("exch") ? 0 : origin);
                }
            }
            frame.written(to, served, undefined, origin);
            if (mayPoll && !changed) {
                warp.block.launch.memory.polled(
                        warp, region, offsets[Integer.numberOfTrailingZeros(served)], systemWide);
            }
            if (releases) {
                warp.block.races.fenced();
            }
        });
    }

    /** The word's new value from its old one and the operands. */
    private static LaneFunction function(String opcode, Statement s) {
        PtxType t = s.type();
        if (s.has("v2") || s.has("v4")) {
            throw new MissingInstructionException();
        }
        return switch (opcode) {
            case "exch" -> (_, b, _, _) -> b;
            case "cas" -> (old, expected, wanted, _) -> t.compare(old, expected) == 0 ? wanted : old;
            case "inc" -> (old, limit, _, _) -> t.compare(old, limit) >= 0 ? 0 : old + 1;
            case "dec" -> (old, limit, _, _) -> old == 0 || t.compare(old, limit) > 0 ? limit : old - 1;
            default -> t.isFloat() ? FloatMath.of(opcode, s) : IntegerMath.of(opcode, s);
        };
    }
}
