package gradus.simulator.instructions;

import gradus.simulator.machine.Access;
import gradus.simulator.machine.Access.Order;
import gradus.simulator.machine.Frame;
import gradus.simulator.machine.Operation;
import gradus.simulator.machine.Region;
import gradus.simulator.machine.Undefined;
import gradus.simulator.machine.Warp;
import gradus.simulator.math.MissingInstructionException;
import gradus.simulator.ptx.PtxOperand;
import gradus.simulator.ptx.PtxType;
import gradus.simulator.ptx.Space;
import gradus.simulator.ptx.Statement;

/** Loads, stores and asynchronous copies. Hints about caches change nothing here. */
final class LoadStore {
    private LoadStore() {}

    static Operation load(Statement s, Operands operands, int number) {
        int[] to = operands.registers(s.members(0));
        PtxType type = type(s);
        Order order = order(s);
        boolean polls = order != Order.PLAIN, systemWide = s.has("sys");
        if (s.space() != Space.GLOBAL && operands.idioms.looksBeforeAtomic(s.operand(1), number)) {
            order = Order.ATOMIC;
        }
        Access access = operands.access(s, s.space(), 1, to.length * type.bytes(), order, Access.Verb.READS);
        return (warp, lanes) -> warp.block.launch.memory.request(warp, access, lanes, (region, offsets, served) -> {
            warp.block.races.read(warp, access, region, offsets, served);
            for (int i = 0; i < to.length; i++) {
                loadElement(warp, region, offsets, i * type.bytes(), type, to[i], served);
            }
            if (polls) {
                warp.block.launch.memory.polled(
                        warp, region, offsets[Integer.numberOfTrailingZeros(served)], systemWide);
            }
        });
    }

    /** Fills a register from {@code skip} bytes beyond each lane's offset. */
    static void loadElement(Warp warp, Region region, int[] offsets, int skip, PtxType type, int to, int lanes) {
        long[] registers = warp.frame().registers;
        int undefined = 0, origin = 0, bytes = type.bytes();
        boolean done = lanes == -1
                && bytes == Integer.BYTES
                && !type.isSigned()
                && region.readWords(offsets, skip, registers, to);
        for (int rest = done ? 0 : lanes; rest != 0; rest &= rest - 1) {
            int lane = Integer.numberOfTrailingZeros(rest), offset = offsets[lane] + skip;
            registers[to + lane] = type.extend(region.read(offset, bytes));
            if (region.undefined(offset) != 0) {
                undefined |= 1 << lane;
                origin = region.undefined(offset);
            }
        }
        warp.frame().written(to, lanes, undefined, Undefined.readAt(origin, warp.line()));
    }

    static Operation store(Statement s, Operands operands) {
        int[] from = operands.sources(s, 1);
        int bytes = type(s).bytes();
        boolean constant = s.members(1).stream().allMatch(operands.idioms::isConstant), releases = s.has("release");
        Access access = operands.access(s, s.space(), 0, from.length * bytes, order(s), Access.Verb.WRITES);
        return (warp, lanes) -> warp.block.launch.memory.request(warp, access, lanes, (region, offsets, served) -> {
            int changed = 0;
            for (int i = 0; i < from.length; i++) {
                changed |= storeElement(warp, region, offsets, i * bytes, bytes, from[i], served);
            }
            warp.block.races.write(warp, access, region, offsets, served, ~changed, constant);
            if (releases) {
                warp.block.races.fenced();
            }
        });
    }

    /** Returns the lanes that changed the memory. */
    private static int storeElement(Warp warp, Region region, int[] offsets, int skip, int bytes, int from, int lanes) {
        Frame frame = warp.frame();
        int undefined = frame.undefinedLanes(from), changed = 0;
        if (region.space() == Space.GLOBAL) {
            warp.requireDefined(from, lanes, "writes to global memory");
            undefined = 0;
        } else if (bytes < Integer.BYTES) {
            undefined = 0; // Garbage is followed by whole words, and the rest of this word may be good.
        }
        for (int rest = lanes; rest != 0; rest &= rest - 1) {
            int lane = Integer.numberOfTrailingZeros(rest), offset = offsets[lane] + skip;
            changed |= region.write(offset, bytes, frame.registers[from + lane]) ? 1 << lane : 0;
            region.setUndefined(offset, bytes, (undefined >> lane & 1) == 0 ? 0 : frame.origin(from));
        }
        return changed;
    }

    static Operation asyncCopy(Statement s, Operands operands) {
        if (s.has("bulk") || s.has("mbarrier")) {
            throw new MissingInstructionException();
        } else if (s.has("commit_group")) {
            return (warp, lanes) -> warp.copies.closeGroup(lanes);
        } else if (s.has("wait_group")) {
            int newest = number(s, 0);
            return (warp, lanes) -> warp.copies.await(lanes, newest);
        } else if (s.has("wait_all")) {
            return (warp, lanes) -> {
                warp.copies.closeGroup(lanes);
                warp.copies.await(lanes, 0);
            };
        }
        int bytes = number(s, 2);
        Access to = operands.access(s, Space.SHARED, 0, bytes, Order.PLAIN, Access.Verb.WRITES);
        Access from = operands.access(s, Space.GLOBAL, 1, bytes, Order.PLAIN, Access.Verb.READS);
        boolean hasLength = s.operands().size() > (s.has("L2::cache_hint") ? 4 : 3);
        int length = operands.source(s, hasLength ? 3 : 2);
        return (warp, lanes) -> {
            int[] words = new int[Warp.LANES * bytes / Integer.BYTES];
            for (int rest = lanes; rest != 0; ) {
                long wanted = warp.frame().registers[length + Integer.numberOfTrailingZeros(rest)];
                int alike = WarpWide.lanesWith(warp.frame().registers, length, PtxType.U32, wanted) & rest;
                readPrefix(warp, from, (int) Math.min(bytes, PtxType.U32.extend(wanted)), alike, words);
                rest &= ~alike;
            }
            warp.copies.start(to, lanes, words);
        };
    }

    /** Reads only the first {@code length} bytes of each lane's piece. The copy fills the rest with zeros. */
    private static void readPrefix(Warp warp, Access whole, int length, int lanes, int[] words) {
        for (int done = 0; done < length; done += Integer.highestOneBit(length - done)) {
            int start = done, bytes = Integer.highestOneBit(length - done);
            Access part = new Access(
                    Space.GLOBAL, whole.base(), whole.offset() + start, bytes, Order.PLAIN, Access.Verb.READS);
            warp.block.launch.memory.request(warp, part, lanes, (region, offsets, served) -> {
                warp.block.races.read(warp, part, region, offsets, served);
                int size = Math.min(bytes, Integer.BYTES);
                for (int rest = served; rest != 0; rest &= rest - 1) {
                    int lane = Integer.numberOfTrailingZeros(rest);
                    for (int at = 0; at < bytes; at += size) {
                        long value = region.read(offsets[lane] + at, size) & (-1L >>> (Long.SIZE - 8 * size));
                        words[(lane * whole.bytes() + start + at) / Integer.BYTES] |= (int) value << (8 * (start % 4));
                    }
                }
            });
        }
    }

    static PtxType type(Statement s) {
        if (s.types().isEmpty()) {
            throw new MissingInstructionException();
        }
        return s.type();
    }

    private static int number(Statement s, int operand) {
        if (s.operand(operand) instanceof PtxOperand.Bits(long value) && value >= 0 && value <= 64) {
            return (int) value;
        }
        throw new MissingInstructionException();
    }

    private static Order order(Statement s) {
        return s.has("volatile")
                ? Order.VOLATILE
                : s.oneOf("relaxed", "acquire", "release").isEmpty() ? Order.PLAIN : Order.ATOMIC;
    }
}
