package gradus.simulator.machine;

import gradus.simulator.ptx.Space;
import gradus.simulator.ptx.Variable;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The registers and local variables of one call of a function, for all lanes of a warp. A register is named by the
 * index of its lane 0 in {@link #registers}, so lane i of register r is {@code registers[r + i]}.
 */
public final class Frame {
    /** A register that holds zero. */
    public static final int ZERO = 0;

    /** A register that holds the local address at which this frame starts. */
    public static final int START = Warp.LANES;

    public final long[] registers;

    final Routine routine;
    final @Nullable Frame caller;
    final int returnTo;
    final int depth;

    /** The caller's variables that take this call's results. */
    List<Integer> results = List.of();

    /** For each register, the lanes that hold garbage, and where the latest of it came from: see {@link Undefined}. */
    private final int[] undefinedLanes;

    private final int[] origins;
    private final @Nullable Region[] locals;

    Frame(Routine routine, @Nullable Frame caller, int returnTo) {
        this.routine = routine;
        this.caller = caller;
        this.returnTo = returnTo;
        depth = caller == null ? 0 : caller.depth + 1;
        registers = new long[routine.registers() * Warp.LANES];
        undefinedLanes = new int[routine.registers()];
        origins = new int[routine.registers()];
        locals = new Region[routine.locals().size()];
        routine.constants()
                .forEach((value, register) -> Arrays.fill(registers, register, register + Warp.LANES, value));
        Arrays.fill(registers, START, START + Warp.LANES, Addresses.ofFrame(depth));
    }

    /** The lanes in which a predicate register is true. */
    public int lanesWhere(int predicate) {
        int lanes = 0;
        for (int lane = 0; lane < Warp.LANES; lane++) {
            lanes |= ((int) registers[predicate + lane] & 1) << lane;
        }
        return lanes;
    }

    public int undefinedLanes(int register) {
        return undefinedLanes[register / Warp.LANES];
    }

    public int origin(int register) {
        return origins[register / Warp.LANES];
    }

    /** Notes that {@code lanes} of a register were written, and that those also in {@code undefined} got garbage. */
    public void written(int register, int lanes, int undefined, int origin) {
        int number = register / Warp.LANES;
        undefinedLanes[number] = (undefinedLanes[number] & ~lanes) | (undefined & lanes);
        if ((undefined & lanes) != 0) {
            origins[number] = origin;
        }
    }

    /** A local variable, which is made at its first use. */
    Region local(int number) {
        Region region = locals[number];
        if (region == null) {
            Variable variable = routine.locals().get(number);
            long start = Addresses.LOCAL + Addresses.ofFrame(depth) + Addresses.ofLocalVariable(number);
            String name = variable.name().startsWith("__local") ? "the thread's local arrays" : "a parameter";
            locals[number] = region = new Region(name, Space.LOCAL, 0, start, (int) variable.bytes());
        }
        return region;
    }

    /** Copies one of this frame's local variables to another frame, as a call or a return does. */
    void pass(int number, Frame to, int toNumber, int lanes) {
        Region source = local(number), target = to.local(toNumber);
        for (int rest = lanes; rest != 0; rest &= rest - 1) {
            int lane = Integer.numberOfTrailingZeros(rest);
            for (int at = 0; at < Math.min(source.lanePitch, target.lanePitch); at += Integer.BYTES) {
                int from = lane * source.lanePitch + at, into = lane * target.lanePitch + at;
                var _ = target.write(into, Integer.BYTES, source.read(from, Integer.BYTES));
                target.setUndefined(into, Integer.BYTES, source.undefined(from));
            }
        }
    }

    /** The local variable that a generic address lies in or near, in this frame or in a caller's. */
    @Nullable
    Region localNear(long address) {
        int number = Addresses.localVariableAt(address);
        if (Addresses.frameAt(address) != depth) {
            return caller == null ? null : caller.localNear(address);
        }
        return number < locals.length ? local(number) : null;
    }
}
