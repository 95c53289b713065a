package gradus.simulator.instructions;

import gradus.simulator.machine.Fault.Kind;
import gradus.simulator.machine.Operation;
import gradus.simulator.machine.Routine;
import gradus.simulator.machine.Warp;
import gradus.simulator.math.MissingInstructionException;
import gradus.simulator.ptx.PtxOperand;
import gradus.simulator.ptx.PtxType;
import gradus.simulator.ptx.Statement;
import java.util.List;

/** Jumps and calls. */
final class Branches {
    private Branches() {}

    static Operation.Control branch(Statement s) {
        int target = ControlFlow.target(s.operand(0));
        return (warp, _) -> warp.jump(target);
    }

    /** A switch's jump through a table of labels. */
    static Operation.Control table(Statement s, Operands operands, List<Statement> statements) {
        int index = operands.source(s, 0);
        List<Integer> targets = ControlFlow.targets(s, statements);
        return (warp, lanes) -> {
            long chosen = followFirstLane(warp, lanes, index, PtxType.U32);
            if (chosen >= targets.size()) {
                throw warp.fault(Kind.TRAP, lanes, "jumps to a case that its switch does not have.");
            }
            warp.jump(targets.get((int) chosen));
        };
    }

    static Operation.Control trap() {
        return (warp, lanes) -> {
            throw warp.fault(
                    Kind.TRAP, lanes, "has reached __trap(), or code that the compiler took to be unreachable.");
        };
    }

    /** {@code call (results), function, (arguments)}, where either list may be left out. */
    static Operation call(Statement s, Operands operands, ModuleLoader module) {
        int at = s.operand(0) instanceof PtxOperand.Group ? 1 : 0;
        List<PtxOperand> results = at == 1 ? s.members(0) : List.of();
        List<PtxOperand> arguments = s.operands().size() > at + 1 ? s.members(at + 1) : List.of();
        if (s.operand(at) instanceof PtxOperand.Name name
                && name.scope().find(name.text()).isEmpty()
                && module.functionPointer(name.text()) == 0) {
            List<Integer> parameters = arguments.stream().map(operands::local).toList();
            return switch (name.text()) {
                case "vprintf" -> DevicePrintf.printf(parameters);
                case "__assertfail" -> DevicePrintf.failedAssertion(parameters);
                default -> throw new MissingInstructionException(" of " + name.text());
            };
        }
        int pointer = operands.source(s.operand(at), PtxType.U64);
        List<Integer> resultVariables = results.stream().map(operands::local).toList();
        List<Integer> argumentVariables =
                arguments.stream().map(operands::local).toList();
        return (Operation.Control) (warp, lanes) -> {
            Routine callee = module.functionAt(followFirstLane(warp, lanes, pointer, PtxType.U64))
                    .flatMap(module.program::routine)
                    .filter(routine -> routine.source().parameters().size() == arguments.size()
                            && routine.source().results().size() >= results.size())
                    .orElseThrow(() -> warp.fault(Kind.TRAP, lanes, "calls through a bad function pointer."));
            warp.call(callee, resultVariables, argumentVariables);
        };
    }

    /** The first lane's value of a register. Lanes with another value stay behind, for a turn of their own. */
    private static long followFirstLane(Warp warp, int lanes, int register, PtxType type) {
        warp.requireDefined(register, lanes, "decides a branch");
        long[] registers = warp.frame().registers;
        long value = type.extend(registers[register + Integer.numberOfTrailingZeros(lanes)]);
        warp.splitAndRepeat(lanes & WarpWide.lanesWith(registers, register, type, value));
        return value;
    }
}
