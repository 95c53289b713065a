package gradus.harness.matmul.bench;

import static java.util.Objects.requireNonNull;

import gradus.core.matmul.Accuracy;
import gradus.core.matmul.DistributedJob;
import gradus.core.matmul.MatmulJob;
import gradus.core.matmul.Minima;
import gradus.core.matmul.Shape;
import gradus.harness.WrongResultException;
import gradus.harness.matmul.Probe;
import org.jspecify.annotations.Nullable;

/** A job with its three matrices, which every probe and every timed call reuse. */
final class Rig {
    private final MatmulJob job;
    private final Shape shape;
    private final Accuracy accuracy;
    private final Storage storage;

    private Probe probe = Probe.UNIFORM;
    private int inputHash;
    private int verifiedHash;
    private @Nullable Minima minima;

    Rig(MatmulJob job, Shape shape, Accuracy accuracy) {
        this.job = job;
        this.shape = shape;
        this.accuracy = accuracy;
        storage = job instanceof DistributedJob ranks ? new RankStorage(ranks, null) : HostStorage.allocate(job, shape);
    }

    /** Readies {@link #run} for a product that nobody will check. */
    void load(Probe probe, long seed) {
        generate(probe, seed);
        storage.load();
    }

    void run() {
        minima = job.run();
    }

    void multiply() {
        minima = storage.multiply();
    }

    void loadRunFetch() {
        storage.load();
        run();
        job.fetch();
    }

    /** Multiplies a probe's inputs by one of the two routes above, checks the product and returns its error. */
    double verify(Probe probe, long seed, Runnable route) {
        generate(probe, seed);
        inputHash = storage.hashInputs();
        return verifyAgain(route);
    }

    /** The same on the inputs that are there. */
    double verifyAgain(Runnable route) {
        storage.poison();
        route.run();
        try {
            requireSameInputs();
            double error = probe.check(job, storage.check(requireNonNull(minima), accuracy));
            storage.requireWritten();
            verifiedHash = hashOutputs();
            return error;
        } catch (WrongResultException e) {
            throw new WrongResultException("on " + probe + ", " + e.getMessage());
        }
    }

    void requireSameAsVerified() {
        requireSameInputs();
        if (hashOutputs() != verifiedHash) {
            throw new WrongResultException("the timed calls gave other bits than the verified one");
        }
    }

    private void requireSameInputs() {
        if (storage.hashInputs() != inputHash) {
            throw new WrongResultException("the variant changed its inputs");
        }
    }

    private void generate(Probe probe, long seed) {
        this.probe = probe;
        storage.generate(probe.a(shape, seed), probe.b(shape, seed));
    }

    private int hashOutputs() {
        return 31 * storage.hashC() + requireNonNull(minima).hashCode();
    }
}
