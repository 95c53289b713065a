package gradus.harness.matmul.bench;

import static java.util.Objects.requireNonNull;

import gradus.core.matmul.Accuracy;
import gradus.core.matmul.DistributedJob;
import gradus.core.matmul.MatmulJob;
import gradus.core.matmul.Minima;
import gradus.core.matmul.SeededMatrix;
import gradus.core.matmul.Shape;
import gradus.harness.Doubt;
import gradus.harness.WrongResultException;
import gradus.harness.matmul.Probe;
import gradus.harness.matmul.ProductCheck;
import java.util.List;
import java.util.function.ToDoubleFunction;
import org.jspecify.annotations.Nullable;

/** A job with its three matrices, which every probe and every timed call reuse. A subclass says where they live. */
abstract sealed class Rig permits HostRig, RankRig {
    final MatmulJob job;
    final Accuracy accuracy;
    private String inputs = "";
    private ToDoubleFunction<ProductCheck> judge = ProductCheck::anyInput;
    private int inputHash;
    private int verifiedHash;
    private @Nullable Minima minima;
    private List<Doubt> doubts = List.of();

    Rig(MatmulJob job, Accuracy accuracy) {
        this.job = job;
        this.accuracy = accuracy;
    }

    static Rig of(MatmulJob job, Shape shape, Accuracy accuracy) {
        return job instanceof DistributedJob ranks
                ? new RankRig(ranks, accuracy, null)
                : new HostRig(job, accuracy, shape);
    }

    abstract void generate(SeededMatrix a, SeededMatrix b);

    /** Marks every cell of C, for {@link #requireWritten}. */
    abstract void poison();

    /** The job's first step. */
    abstract void load();

    /** The job's steps in one call. */
    abstract Minima wholeCall();

    abstract ProductCheck check(Minima minima);

    abstract void requireWritten();

    abstract int hashInputs();

    abstract int hashC();

    void run() {
        minima = job.run();
    }

    void multiply() {
        minima = wholeCall();
    }

    void loadRunFetch() {
        load();
        run();
        job.fetch();
    }

    /** Multiplies a probe's inputs by one of the two routes above, checks the product and returns its error. */
    double verify(Probe probe, Shape shape, long seed, Runnable route) {
        generate(probe.a(shape, seed), probe.b(shape, seed));
        return verify(probe.toString(), check -> probe.check(job, check), route);
    }

    /** The same on inputs that have just been made, with the sharpest check that they allow. */
    double verify(String inputs, ToDoubleFunction<ProductCheck> judge, Runnable route) {
        this.inputs = inputs;
        this.judge = judge;
        inputHash = hashInputs();
        return verifyAgain(route);
    }

    /** The same once more, on the same inputs. */
    double verifyAgain(Runnable route) {
        poison();
        route.run();
        try {
            requireSameInputs();
            ProductCheck check = check(requireNonNull(minima));
            double error = judge.applyAsDouble(check);
            doubts = check.doubts(null, false);
            requireWritten();
            verifiedHash = hashOutputs();
            return error;
        } catch (WrongResultException e) {
            throw new WrongResultException("on " + inputs + ", " + e.getMessage());
        }
    }

    /** What the last verified product leaves in doubt. */
    List<Doubt> doubts() {
        return doubts;
    }

    void requireSameAsVerified() {
        requireSameInputs();
        if (hashOutputs() != verifiedHash) {
            throw new WrongResultException("the timed calls gave other bits than the verified one");
        }
    }

    private void requireSameInputs() {
        if (hashInputs() != inputHash) {
            throw new WrongResultException("the variant changed its inputs");
        }
    }

    private int hashOutputs() {
        return 31 * hashC() + requireNonNull(minima).hashCode();
    }
}
