package gradus.core.matmul;

import gradus.core.Deployment;
import java.io.Serializable;
import java.util.List;

/**
 * A job whose ranks can make seeded inputs themselves and keep C, so that no process holds a whole matrix. After {@link
 * #generate}, call {@link #multiply()}, or else {@link #load()}, {@link #run} and {@link #fetch}.
 */
public interface DistributedJob extends MatmulJob, Deployment.Holder {
    String START_UP = "start-up";
    String DISTRIBUTION = "distribution";
    String COMPUTE = "compute";
    String REDUCTION = "reduction";
    String COLLECTION = "collection";

    /** The keys of {@link #phases()}. Start-up is all that comes before the clock starts. */
    List<String> PHASES = List.of(START_UP, DISTRIBUTION, COMPUTE, REDUCTION, COLLECTION);

    /** Hashes of the bits that the ranks hold, and how many cells of C are NaN. */
    record Digest(int inputs, int c, long nanCells) implements Serializable {}

    /** Has each rank make its own blocks of A and B. */
    void generate(SeededMatrix a, SeededMatrix b);

    /** Fills C with NaN wherever the ranks keep it, so that a cell which the next product skips will show. */
    void poison();

    /** Moves the ranks' blocks to where the arithmetic happens, if that is not their own memory. */
    void load();

    /** From the ranks' blocks of A and B to their blocks of C. */
    Minima multiply();

    /** The ranks' blocks of C, as one product that can be checked. */
    Product product();

    Digest digest();

    /** Brings all of C into one array. */
    void collect(float[] c);
}
