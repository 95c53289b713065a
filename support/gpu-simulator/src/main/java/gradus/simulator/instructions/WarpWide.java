package gradus.simulator.instructions;

import gradus.simulator.machine.Collective;
import gradus.simulator.machine.Collective.Offers;
import gradus.simulator.machine.Frame;
import gradus.simulator.machine.Operation;
import gradus.simulator.machine.Undefined;
import gradus.simulator.machine.Warp;
import gradus.simulator.math.IntegerMath;
import gradus.simulator.math.LaneFunction;
import gradus.simulator.math.MissingInstructionException;
import gradus.simulator.ptx.PtxType;
import gradus.simulator.ptx.Statement;
import java.util.function.IntToLongFunction;

/** The instructions in which a warp's lanes work together. Only {@code __syncwarp()} orders their memory accesses. */
final class WarpWide {

    /** One lane's result, from what the lanes in {@code members} brought. */
    private interface Summary {
        long of(long[] values, int members, int lane);
    }

    private WarpWide() {}

    static Operation syncwarp(Statement s, Operands operands) {
        return meeting(s, operands, Frame.ZERO, (warp, lanes, _) -> warp.block.races.passedSyncwarp(warp, lanes));
    }

    static Operation activeMask(Statement s, Operands operands) {
        int to = operands.register(s.operand(0));
        return (warp, lanes) -> set(warp, to, lanes, _ -> lanes, 0, 0);
    }

    /** {@code shfl.sync.mode value|inRange, offered, laneOrDistance, widthAndLimit, mask} */
    static Operation shuffle(Statement s, Operands operands) {
        int[] to = operands.registers(s.members(0));
        int b = operands.source(s, 2), c = operands.source(s, 3);
        String mode = s.oneOf("up", "down", "bfly", "idx");
        return meeting(s, operands, operands.source(s, 1), (warp, lanes, offers) -> {
            long[] r = warp.frame().registers;
            int[] sources = new int[Warp.LANES];
            int absent = 0, undefined = 0;
            for (int lane = 0; lane < Warp.LANES; lane++) {
                sources[lane] = sourceLane(mode, lane, (int) r[b + lane] & 31, (int) r[c + lane]);
                int source = sources[lane] < 0 ? lane : sources[lane];
                absent |= (~offers.lanes() >> source & 1) << lane;
                undefined |= (offers.undefined() >> source & 1) << lane;
            }
            int origin = (absent & lanes) != 0
                    ? Undefined.readAt(Undefined.ABSENT_LANE.origin(), warp.line())
                    : offers.origin();
            set(
                    warp,
                    to[0],
                    lanes,
                    lane -> offers.values()[sources[lane] < 0 ? lane : sources[lane]],
                    absent | undefined,
                    origin);
            if (to.length > 1) {
                set(warp, to[1], lanes, lane -> sources[lane] < 0 ? 0 : 1, 0, 0);
            }
        });
    }

    /** The lane to read from, or -1 if that lies outside this lane's segment of the warp. */
    private static int sourceLane(String mode, int lane, int b, int c) {
        int segmentMask = c >> 8 & 31, first = lane & segmentMask, limit = first | (c & 31 & ~segmentMask);
        int source = switch (mode) {
            case "up" -> lane - b;
            case "down" -> lane + b;
            case "bfly" -> lane ^ b;
            default -> first | (b & ~segmentMask);
        };
        return (mode.equals("up") ? source >= limit : source <= limit) ? source : -1;
    }

    static Operation vote(Statement s, Operands operands) {
        String mode = s.oneOf("all", "any", "uni", "ballot");
        return summarise(s, operands, (values, members, _) -> {
            int yes = lanesWith(values, 0, PtxType.PRED, 1) & members;
            return switch (mode) {
                case "all" -> yes == members ? 1 : 0;
                case "any" -> yes != 0 ? 1 : 0;
                case "uni" -> yes == 0 || yes == members ? 1 : 0;
                default -> yes;
            };
        });
    }

    static Operation match(Statement s, Operands operands) {
        PtxType type = s.type();
        boolean all = s.has("all");
        return summarise(s, operands, (values, members, lane) -> {
            int alike = lanesWith(values, 0, type, values[lane]) & members;
            return all && alike != members ? 0 : alike;
        });
    }

    static Operation reduce(Statement s, Operands operands) {
        if (s.type().isFloat()) {
            throw new MissingInstructionException();
        }
        LaneFunction function = IntegerMath.of(s.oneOf("add", "min", "max", "and", "or", "xor"), s);
        return summarise(s, operands, (values, members, _) -> {
            long result = values[Integer.numberOfTrailingZeros(members)];
            for (int rest = members & (members - 1); rest != 0; rest &= rest - 1) {
                result = function.apply(result, values[Integer.numberOfTrailingZeros(rest)], 0, 0);
            }
            return result;
        });
    }

    /** {@code result, offered, mask}. A second result, as in {@code match.all}, says whether the first is not zero. */
    private static Operation summarise(Statement s, Operands operands, Summary summary) {
        int[] to = operands.registers(s.members(0));
        int mask = operands.source(s, 2);
        boolean sameForAll = !s.opcode().equals("match");
        return meeting(s, operands, operands.source(s, 1), (warp, lanes, offers) -> {
            long[] r = warp.frame().registers;
            for (int rest = lanes; rest != 0; ) {
                int lane = Integer.numberOfTrailingZeros(rest), members = (int) r[mask + lane] & offers.lanes();
                int alike = sameForAll ? rest & lanesWith(r, mask, PtxType.U32, r[mask + lane]) : 1 << lane;
                long result = summary.of(offers.values(), members, lane);
                for (int i = 0; i < to.length; i++) {
                    long value = i == 0 ? result : result != 0 ? 1 : 0;
                    set(warp, to[i], alike, _ -> value, undefinedFor(offers, members), offers.origin());
                }
                rest &= ~alike;
            }
        });
    }

    private static int undefinedFor(Offers offers, int members) {
        return (offers.undefined() & members) != 0 ? -1 : 0;
    }

    private static Operation.Control meeting(Statement s, Operands operands, int offered, Collective.Result result) {
        if (!s.has("sync")) {
            throw new MissingInstructionException();
        }
        Collective collective = new Collective(
                s.fullName(), offered, operands.source(s, s.operands().size() - 1), result);
        return (warp, _) -> warp.meet(collective);
    }

    /** The lanes in which a register has this value. */
    static int lanesWith(long[] registers, int register, PtxType type, long value) {
        int lanes = 0;
        for (int lane = 0; lane < Warp.LANES; lane++) {
            lanes |= type.extend(registers[register + lane] ^ value) == 0 ? 1 << lane : 0;
        }
        return lanes;
    }

    /** Writes a register. The lanes in {@code undefined} get garbage from {@code origin}. */
    static void set(Warp warp, int register, int lanes, IntToLongFunction value, int undefined, int origin) {
        for (int rest = lanes; rest != 0; rest &= rest - 1) {
            int lane = Integer.numberOfTrailingZeros(rest);
            warp.frame().registers[register + lane] = value.applyAsLong(lane);
        }
        warp.frame().written(register, lanes, undefined, origin);
    }
}
