package gradus.grading.instrument;

/** What counts as one operation, when the scheduler measures work and span. */
public enum WorkUnit {
    /** Of floating-point numbers, fused or not. A vector counts once for each lane. */
    MULTIPLICATION,
    /**
     * One round of a loop that computes or touches an array. A recursive call and a call from the JDK, as of a
     * stream's lambda, are rounds too, and so are the elements of {@link LibraryLoops}. A thread that only spins on a flag does none.
     */
    LOOP_ROUND
}
