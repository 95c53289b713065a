package gradus.harness.matmul.bench;

import gradus.core.matmul.Accuracy;
import gradus.core.matmul.DistributedJob;
import gradus.core.matmul.Matrix;
import gradus.core.matmul.Minima;
import gradus.core.matmul.Product;
import gradus.core.matmul.SeededMatrix;
import gradus.harness.WrongResultException;
import gradus.harness.matmul.Poison;
import gradus.harness.matmul.ProductCheck;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Seeded inputs that each rank makes for itself, and a C that stays with the ranks unless it is asked for. */
final class RankStorage implements Storage {
    private final DistributedJob job;
    private final @Nullable Matrix collected;
    private List<SeededMatrix> inputs = List.of();

    /** @param collected if there is one, each product ends in it, and it is what gets checked */
    RankStorage(DistributedJob job, @Nullable Matrix collected) {
        this.job = job;
        this.collected = collected;
    }

    @Override
    public void generate(SeededMatrix a, SeededMatrix b) {
        inputs = List.of(a, b);
        job.generate(a, b);
    }

    @Override
    public void poison() {
        job.poison();
        if (collected != null) {
            Poison.fill(collected);
        }
    }

    @Override
    public void load() {
        job.load();
    }

    @Override
    public Minima multiply() {
        Minima minima = job.multiply();
        if (collected != null) {
            job.collect(collected.values());
        }
        return minima;
    }

    @Override
    public ProductCheck check(Minima minima, Accuracy accuracy) {
        Product c = collected == null ? job.product() : Product.of(collected);
        return new ProductCheck(inputs.getFirst(), inputs.getLast(), c, minima, accuracy);
    }

    /** No product of seeded inputs has a NaN. */
    @Override
    public void requireWritten() {
        long cells = job.digest().nanCells();
        if (cells > 0) {
            throw new WrongResultException(
                    cells + " of C's cells were never written, or were added to without being cleared");
        }
        if (collected != null) {
            Poison.requireGone(collected);
        }
    }

    @Override
    public int hashInputs() {
        return job.digest().inputs();
    }

    @Override
    public int hashC() {
        return job.digest().c();
    }
}
