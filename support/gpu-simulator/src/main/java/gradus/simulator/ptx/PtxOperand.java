package gradus.simulator.ptx;

import java.util.List;

/** One operand of a statement. */
public sealed interface PtxOperand {

    /** A register, variable, function or label. Braces open a scope, in which a name can be used again. */
    record Name(String text, Scope scope) implements PtxOperand {}

    /** An integer, or the bits of a float32. */
    record Bits(long value) implements PtxOperand {}

    /** A float64, which an instruction on float32 rounds. */
    record Real(double value) implements PtxOperand {}

    /** {@code [base+offset]} */
    record Address(PtxOperand base, long offset) implements PtxOperand {}

    /** {@code {a, b}}, {@code (a, b)} or {@code a|b} */
    record Group(List<PtxOperand> members) implements PtxOperand {}

    /** {@code !p} */
    record Not(PtxOperand predicate) implements PtxOperand {}
}
