package gradus.simulator.instructions;

import gradus.core.RunFailedException;
import gradus.simulator.machine.Access;
import gradus.simulator.machine.Addresses;
import gradus.simulator.machine.Frame;
import gradus.simulator.machine.Instruction;
import gradus.simulator.machine.Operation;
import gradus.simulator.machine.Routine;
import gradus.simulator.machine.Warp;
import gradus.simulator.math.MissingInstructionException;
import gradus.simulator.ptx.PtxFunction;
import gradus.simulator.ptx.PtxOperand;
import gradus.simulator.ptx.PtxType;
import gradus.simulator.ptx.Scope;
import gradus.simulator.ptx.Space;
import gradus.simulator.ptx.Statement;
import gradus.simulator.ptx.Variable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Gives every operand of one function a register in the {@link Frame}, so that operations know only registers. A
 * number gets one that holds it from the start. An operand that must be computed, such as %tid.x, gets one that is
 * filled just before the operation runs.
 */
final class Operands {
    /** A thread's whole stack on a GPU. */
    private static final long MOST_LOCAL_BYTES = 512 << 10;

    final Idioms idioms;

    private final ModuleLoader module;
    private final PtxFunction function;
    private final Map<Object, Integer> registers = new HashMap<>();
    private final Map<Long, Integer> constants = new HashMap<>(Map.of(0L, Frame.ZERO));
    private final List<Variable> locals = new ArrayList<>();
    private final Set<Variable> shared = new HashSet<>();
    private final List<Operation> preparations = new ArrayList<>();

    private int nextRegister = Frame.START + Warp.LANES;

    Operands(ModuleLoader module, PtxFunction function) {
        this.module = module;
        this.function = function;
        locals.addAll(function.results());
        locals.addAll(function.parameters());
        idioms = new Idioms(function.statements());
    }

    Routine routine(Instruction[] code) {
        long sharedBytes = shared.stream().mapToLong(Variable::bytes).sum();
        return new Routine(function, code, nextRegister / Warp.LANES, constants, locals, sharedBytes);
    }

    /** Decodes an operation, and puts before it whatever fills its computed operands. */
    Operation withPreparations(Supplier<Operation> decoding) {
        preparations.clear();
        Operation operation = decoding.get();
        if (preparations.isEmpty()) {
            return operation;
        }
        preparations.add(operation);
        Operation all = Arithmetic.inOrder(preparations);
        return operation instanceof Operation.Control ? (Operation.Control) all::run : all;
    }

    /** A register of the code, or the one that swallows what is written to {@code _}. */
    int register(PtxOperand operand) {
        if (operand instanceof PtxOperand.Name name) {
            if (name.text().equals("_")) {
                return scratch("_");
            } else if (meaning(name) instanceof Scope.Register register) {
                return scratch(register);
            }
        }
        throw new MissingInstructionException();
    }

    int[] registers(List<PtxOperand> operands) {
        return operands.stream().mapToInt(this::register).toArray();
    }

    /** A register of the simulator's own, such as the carry flag. An equal key gives the same register. */
    int scratch(Object key) {
        return registers.computeIfAbsent(key, _ -> newRegister());
    }

    int number(long value) {
        return constants.computeIfAbsent(value, _ -> newRegister());
    }

    /** The register from which a statement reads its operand, which is zero if the statement has no such operand. */
    int source(Statement statement, int number) {
        return number < statement.operands().size() ? source(statement.operand(number), statement.type()) : Frame.ZERO;
    }

    int[] sources(Statement statement, int number) {
        return statement.members(number).stream()
                .mapToInt(member -> source(member, statement.type()))
                .toArray();
    }

    int source(PtxOperand operand, PtxType type) {
        return switch (operand) {
            case PtxOperand.Not(PtxOperand predicate) -> computed(operand, register(predicate), 1, true);
            case PtxOperand.Address(PtxOperand base, long offset) ->
                computed(operand, source(base, type), offset, false);
            case PtxOperand.Name name -> named(name);
            case PtxOperand.Bits _, PtxOperand.Real _ -> number(module.constant(operand, type));
            case PtxOperand.Group _ -> throw new MissingInstructionException();
        };
    }

    Access access(Statement statement, Space space, int number, int bytes, Access.Order order, Access.Verb verb) {
        if (!(statement.operand(number) instanceof PtxOperand.Address(PtxOperand base, long offset))) {
            throw new MissingInstructionException();
        }
        Variable variable = base instanceof PtxOperand.Name name && meaning(name) instanceof Variable v ? v : null;
        if (variable != null && variable.space() == Space.LOCAL) {
            return new Access(
                    Space.LOCAL, Frame.START, Addresses.ofLocalVariable(local(base)) + offset, bytes, order, verb);
        }
        return new Access(
                variable == null ? space : variable.space(), source(base, PtxType.U64), offset, bytes, order, verb);
    }

    /** The number of a local variable in the frame. */
    int local(PtxOperand operand) {
        if (!(operand instanceof PtxOperand.Name name && meaning(name) instanceof Variable variable)) {
            throw new MissingInstructionException();
        } else if (variable.bytes() > MOST_LOCAL_BYTES) {
            throw new RunFailedException(function.name() + " has " + variable.bytes()
                    + " bytes of local arrays, and a thread can have " + MOST_LOCAL_BYTES + ".");
        } else if (!locals.contains(variable)) {
            locals.add(variable);
        }
        return locals.indexOf(variable);
    }

    private int named(PtxOperand.Name name) {
        Scope.Meaning meaning = meaning(name);
        if (meaning instanceof Scope.Register) {
            return register(name);
        } else if (meaning instanceof Variable variable && variable.space() == Space.SHARED) {
            shared.add(variable);
            return number(module.program.sharedAddress(variable));
        } else if (meaning instanceof Variable variable && variable.space() == Space.LOCAL) {
            return computed(name, Frame.START, Addresses.ofLocalVariable(local(name)), false);
        } else if (meaning instanceof Variable || module.functionPointer(name.text()) != 0) {
            return number(module.constant(name, PtxType.U64));
        }
        int register = scratch(name.text());
        preparations.add(SpecialRegisters.fill(name.text(), register));
        return register;
    }

    private int computed(PtxOperand key, int from, long number, boolean flips) {
        int register = scratch(key);
        preparations.add(new LaneOperation(
                flips ? (a, b, _, _) -> a ^ b : (a, b, _, _) -> a + b, register, from, number(number)));
        return register;
    }

    private int newRegister() {
        nextRegister += Warp.LANES;
        return nextRegister - Warp.LANES;
    }

    private static Scope.@Nullable Meaning meaning(PtxOperand.Name name) {
        return name.scope().find(name.text()).orElse(null);
    }
}
