package gradus.simulator.machine;

/**
 * A decoded statement.
 *
 * @param guard the predicate register that a lane needs to take part, or {@link #UNGUARDED}
 * @param line a number from {@link Program#lineNumber}
 * @param endsRun whether the warp's paths may split, wait or meet after it
 * @param rank its place in the order in which divergent paths run
 * @param loopEnd if a loop starts here, the rank of that loop's last instruction
 */
public record Instruction(
        Operation operation, int guard, boolean negated, int line, boolean endsRun, int rank, int loopEnd) {
    public static final int UNGUARDED = -1;
}
