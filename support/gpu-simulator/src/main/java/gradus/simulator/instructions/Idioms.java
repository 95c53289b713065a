package gradus.simulator.instructions;

import gradus.simulator.ptx.PtxOperand;
import gradus.simulator.ptx.Statement;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Recognises two races that right programs have on purpose, so that the race check can pass over them. */
final class Idioms {
    private static final List<String> COPIES = List.of("mov", "cvta", "cvt");
    private static final int LONGEST_CHAIN = 4;

    /** For a register that one statement writes, as a copy: what it copies. Any other stands for itself. */
    private final Map<PtxOperand, PtxOperand> copied = new HashMap<>();

    /** By address: the number of the last atomic statement that has it. */
    private final Map<PtxOperand, Integer> lastAtomics = new HashMap<>();

    Idioms(List<Statement> statements) {
        for (Statement s : statements) {
            if (s.operands().size() > 1 && !(s.operand(0) instanceof PtxOperand.Address)) {
                for (PtxOperand target : s.members(0)) {
                    copied.merge(target, COPIES.contains(s.opcode()) ? s.operand(1) : target, (_, _) -> target);
                }
            }
        }
        for (int i = 0; i < statements.size(); i++) {
            if (statements.get(i).opcode().equals("atom")) {
                lastAtomics.put(origin(statements.get(i).operand(1)), i);
            }
        }
    }

    /** Whether a stored value is a number from the code, as in {@code if (found) *flag = 1}. */
    boolean isConstant(PtxOperand value) {
        return origin(value) instanceof PtxOperand.Bits;
    }

    /** Whether a load only looks at what a later atomic updates, as in {@code if (x < *least) atomicMin(least, x)}. */
    boolean looksBeforeAtomic(PtxOperand address, int statement) {
        return lastAtomics.getOrDefault(origin(address), 0) > statement;
    }

    private PtxOperand origin(PtxOperand operand) {
        if (operand instanceof PtxOperand.Address(PtxOperand base, long offset)) {
            return new PtxOperand.Address(origin(base), offset);
        }
        PtxOperand origin = operand;
        for (int i = 0; i < LONGEST_CHAIN; i++) {
            origin = copied.getOrDefault(origin, origin);
        }
        return origin;
    }
}
