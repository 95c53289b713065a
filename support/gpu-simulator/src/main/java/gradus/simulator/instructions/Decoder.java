package gradus.simulator.instructions;

import gradus.core.UnavailableException;
import gradus.simulator.machine.Instruction;
import gradus.simulator.machine.Operation;
import gradus.simulator.machine.Routine;
import gradus.simulator.math.MissingInstructionException;
import gradus.simulator.ptx.PtxFunction;
import gradus.simulator.ptx.PtxOperand;
import gradus.simulator.ptx.Statement;
import java.util.List;

/** Decodes one function. {@link #operation} is the table of all the instructions that the simulator has. */
final class Decoder {
    private final ModuleLoader module;
    private final PtxFunction function;
    private final Operands operands;

    Decoder(ModuleLoader module, PtxFunction function) {
        this.module = module;
        this.function = function;
        operands = new Operands(module, function);
    }

    Routine routine() {
        List<Statement> statements = function.statements();
        ControlFlow flow = new ControlFlow(statements);
        Instruction[] code = new Instruction[statements.size()];
        for (int i = 0; i < code.length; i++) {
            Statement statement = statements.get(i);
            PtxOperand guard = statement.guard();
            boolean negated = guard instanceof PtxOperand.Not;
            int predicate = guard == null
                    ? Instruction.UNGUARDED
                    : operands.register(guard instanceof PtxOperand.Not not ? not.predicate() : guard);
            Operation operation = operationOrRefusal(statement, i);
            boolean endsRun = operation instanceof Operation.Control || flow.endsBlock(i);
            int line = module.program.lineNumber(statement.line());
            code[i] = new Instruction(operation, predicate, negated, line, endsRun, flow.rank(i), flow.loopEnd(i));
        }
        return operands.routine(code);
    }

    /** The refusal comes when a thread reaches the instruction, so that the file's other kernels still run. */
    private Operation operationOrRefusal(Statement statement, int number) {
        try {
            return operands.withPreparations(() -> operation(statement, number));
        } catch (MissingInstructionException | IndexOutOfBoundsException | IllegalArgumentException e) {
            String detail = e instanceof MissingInstructionException ? e.getMessage() : "";
            return (Operation.Control) (_, _) -> {
                throw new UnavailableException("The simulated GPU lacks the instruction " + statement.fullName()
                        + detail + ", at " + statement.line() + ". Run this kernel on a GPU.");
            };
        }
    }

    private Operation operation(Statement s, int number) {
        return switch (s.opcode()) {
            case "ld", "ldu" -> LoadStore.load(s, operands, number);
            case "st" -> LoadStore.store(s, operands);
            case "atom", "red" -> Atomics.update(s, operands);
            case "membar", "fence" -> (warp, _) -> warp.block.races.fenced();
            case "cp" -> LoadStore.asyncCopy(s, operands);
            case "bra" -> Branches.branch(s);
            case "brx" -> Branches.table(s, operands, function.statements());
            case "call" -> Branches.call(s, operands, module);
            case "ret" -> (Operation.Control) (warp, _) -> warp.leaveFunction();
            case "exit" -> (Operation.Control) (warp, _) -> warp.exit();
            case "trap", "brkpt" -> Branches.trap();
            case "bar", "barrier" -> s.has("warp") ? WarpWide.syncwarp(s, operands) : Barriers.of(s, operands);
            case "shfl" -> WarpWide.shuffle(s, operands);
            case "vote" -> WarpWide.vote(s, operands);
            case "match" -> WarpWide.match(s, operands);
            case "redux" -> WarpWide.reduce(s, operands);
            case "activemask" -> WarpWide.activeMask(s, operands);
            case "ldmatrix" -> TensorCores.loadMatrices(s, operands);
            case "mma" -> TensorCores.multiply(s, operands);
            // These concern only time or caches. A table of branch targets is no instruction at all.
            case "nanosleep", "prefetch", "prefetchu", "createpolicy", "branchtargets" -> (_, _) -> {};
            default -> Arithmetic.of(s, operands);
        };
    }
}
