package gradus.harness.matmul.bench;

import gradus.core.matmul.Accuracy;
import gradus.core.matmul.Minima;
import gradus.core.matmul.SeededMatrix;
import gradus.harness.matmul.ProductCheck;

/** Where a job's A, B and C live while the harness works with them: in this JVM, or with the job's ranks. */
interface Storage {

    void generate(SeededMatrix a, SeededMatrix b);

    /** Marks every cell of C, for {@link #requireWritten}. */
    void poison();

    /** The job's first step. */
    void load();

    /** The job's steps in one call. */
    Minima multiply();

    ProductCheck check(Minima minima, Accuracy accuracy);

    void requireWritten();

    int hashInputs();

    int hashC();
}
