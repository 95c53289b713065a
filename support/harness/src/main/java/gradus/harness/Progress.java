package gradus.harness;

/** Receives the steps of a long piece of work, to show how far it has come. */
public interface Progress {
    /** So many calls of {@link #begin} will follow. */
    void expect(int steps);

    /** Names the step that starts now; the one before it is done. */
    void begin(String step);
}
