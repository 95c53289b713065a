package gradus.simulator.math;

/** Thrown while decoding a statement whose opcode, modifier or operand the simulator lacks. */
public final class MissingInstructionException extends RuntimeException {

    public MissingInstructionException() {
        this("");
    }

    /** {@code detail} follows the instruction's name in the refusal, as in " of malloc". */
    public MissingInstructionException(String detail) {
        super(detail);
    }
}
