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
final class RankRig extends Rig {
    private final DistributedJob ranks;
    private final @Nullable Matrix collected;
    private List<SeededMatrix> inputs = List.of();

    /** @param collected if there is one, each product ends in it, and it is what gets checked */
    RankRig(DistributedJob ranks, Accuracy accuracy, @Nullable Matrix collected) {
        super(ranks, accuracy);
        this.ranks = ranks;
        this.collected = collected;
    }

    @Override
    void generate(SeededMatrix a, SeededMatrix b) {
        inputs = List.of(a, b);
        ranks.generate(a, b);
    }

    @Override
    void poison() {
        ranks.poison();
        if (collected != null) {
            Poison.fill(collected);
        }
    }

    @Override
    void load() {
        ranks.load();
    }

    @Override
    Minima wholeCall() {
        Minima minima = ranks.multiply();
        if (collected != null) {
            ranks.collect(collected.values());
        }
        return minima;
    }

    @Override
    ProductCheck check(Minima minima) {
        Product c = collected == null ? ranks.product() : Product.of(collected);
        return new ProductCheck(inputs.getFirst(), inputs.getLast(), c, minima, accuracy);
    }

    /** No product of seeded inputs has a NaN. */
    @Override
    void requireWritten() {
        long cells = ranks.digest().nanCells();
        if (cells > 0) {
            throw new WrongResultException(
                    cells + " of C's cells were never written, or were added to without being cleared");
        }
        if (collected != null) {
            Poison.requireGone(collected);
        }
    }

    @Override
    int hashInputs() {
        return ranks.digest().inputs();
    }

    @Override
    int hashC() {
        return ranks.digest().c();
    }
}
