package gradus.simulator.instructions;

import gradus.simulator.machine.Frame;
import gradus.simulator.machine.Operation;
import gradus.simulator.machine.ThreadBlock;
import gradus.simulator.machine.Warp;
import gradus.simulator.math.MissingInstructionException;
import gradus.simulator.ptx.Statement;
import java.util.function.IntFunction;

/** {@code __syncthreads()}, its kin that count a predicate, and the numbered barriers for some of a block's warps. */
final class Barriers {
    private Barriers() {}

    /** {@code bar.sync id, threads} or {@code bar.red result, id, threads, predicate}. Threads may be left out. */
    static Operation.Control of(Statement s, Operands operands) {
        if (s.has("cluster")) {
            throw new MissingInstructionException();
        }
        boolean reduces = s.has("red"), waits = !s.has("arrive");
        int first = reduces ? 1 : 0, last = s.operands().size() - 1;
        boolean wholeBlock = last == 2 * first;
        boolean samePlace = wholeBlock && (s.opcode().equals("bar") || s.has("aligned"));
        int id = operands.source(s, first), count = wholeBlock ? Frame.ZERO : operands.source(s, first + 1);
        int predicate = reduces ? operands.source(s, last) : Frame.ZERO;
        int to = reduces ? operands.register(s.operand(0)) : Frame.ZERO;
        String reduction = s.oneOf("popc", "and", "or");
        return (warp, lanes) -> {
            long[] r = warp.frame().registers;
            int lane = Integer.numberOfTrailingZeros(lanes);
            int threads = (int) (wholeBlock ? warp.block.launch.grid().threads().count() : r[count + lane]);
            IntFunction<Operation> finish = votes -> switch (reduction) {
                case "popc" -> fill(to, votes);
                case "and" -> fill(to, votes == threads ? 1 : 0);
                case "or" -> fill(to, votes > 0 ? 1 : 0);
                default -> (_, _) -> {};
            };
            warp.requireDefined(predicate, lanes, "votes");
            int votes = reduces ? warp.frame().lanesWhere(predicate) : 0;
            ThreadBlock.Arrival arrival = new ThreadBlock.Arrival(threads, samePlace, votes, waits ? finish : null);
            warp.block.arrive(warp, lanes, Math.floorMod(r[id + lane], ThreadBlock.BARRIERS), arrival);
        };
    }

    private static Operation fill(int register, long value) {
        return (Warp warp, int lanes) -> WarpWide.set(warp, register, lanes, _ -> value, 0, 0);
    }
}
