package gradus.simulator.instructions;

import gradus.core.RunFailedException;
import gradus.simulator.machine.GlobalMemory;
import gradus.simulator.machine.Program;
import gradus.simulator.math.MissingInstructionException;
import gradus.simulator.ptx.PtxFunction;
import gradus.simulator.ptx.PtxModule;
import gradus.simulator.ptx.PtxOperand;
import gradus.simulator.ptx.PtxType;
import gradus.simulator.ptx.Variable;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Puts a module's variables in a device's memory, and decodes its functions. */
public final class ModuleLoader {
    final Program program = new Program();

    private final PtxModule module;
    private final GlobalMemory memory;
    private final Map<Variable, Long> addresses = new HashMap<>();

    public ModuleLoader(PtxModule module, GlobalMemory memory, int device) {
        this.module = module;
        this.memory = memory;
        for (Variable variable : module.variables()) {
            String name = "the variable " + variable.sourceName();
            addresses.put(variable, memory.allocate(name, variable.space(), device, variable.bytes()));
        }
        module.variables().forEach(this::initialise);
        module.functions().forEach(function -> program.add(new Decoder(this, function).routine()));
    }

    public Program program() {
        return program;
    }

    /** The contents of a {@code __constant__} or {@code __device__} variable. */
    public byte[] variable(String name) {
        return module.variables().stream()
                .filter(variable -> variable.name().equals(name))
                .findFirst()
                .map(variable ->
                        memory.slice(address(variable), variable.bytes()).toArray(ValueLayout.JAVA_BYTE))
                .orElseThrow(() -> new RunFailedException("The file has no extern \"C\" variable named " + name + "."));
    }

    long address(Variable variable) {
        return addresses.getOrDefault(variable, 0L);
    }

    /** A pointer to a function is its number, from 1. Zero if the module has no function of that name. */
    long functionPointer(String name) {
        return module.functions().stream().map(PtxFunction::name).toList().indexOf(name) + 1L;
    }

    Optional<String> functionAt(long pointer) {
        List<PtxFunction> functions = module.functions();
        return pointer >= 1 && pointer <= functions.size()
                ? Optional.of(functions.get((int) pointer - 1).name())
                : Optional.empty();
    }

    /** The bits of a number, or the address of a global variable or a function. */
    long constant(PtxOperand operand, PtxType type) {
        return switch (operand) {
            case PtxOperand.Bits(long bits) -> bits;
            case PtxOperand.Real(double x) ->
                type.bits() == Long.SIZE ? Double.doubleToRawLongBits(x) : Float.floatToRawIntBits((float) x);
            case PtxOperand.Address(PtxOperand base, long offset) -> constant(base, type) + offset;
            case PtxOperand.Name name ->
                name.scope().find(name.text()).orElse(null) instanceof Variable variable
                        ? address(variable)
                        : functionPointer(name.text());
            case PtxOperand.Group(List<PtxOperand> maskAndAddress) ->
                constant(maskAndAddress.getLast(), type)
                        >>> Long.numberOfTrailingZeros(constant(maskAndAddress.getFirst(), type));
            case PtxOperand.Not _ -> throw new MissingInstructionException();
        };
    }

    private void initialise(Variable variable) {
        MemorySegment bytes = memory.slice(address(variable), variable.bytes()).fill((byte) 0);
        long at = 0;
        for (PtxOperand element : variable.initial()) {
            long value = constant(element, variable.type());
            for (int i = 0; i < variable.type().bytes(); i++) {
                bytes.set(ValueLayout.JAVA_BYTE, at++, (byte) (value >> (8 * i)));
            }
        }
    }
}
