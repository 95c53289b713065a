package gradus.grading.matmul;

import gradus.core.Settings;
import gradus.core.Variants;
import gradus.core.matmul.DistributedVariant;
import gradus.core.matmul.MatmulJob;
import gradus.core.matmul.MatmulVariant;
import gradus.core.matmul.Minima;
import gradus.core.matmul.Shape;
import gradus.grading.call.CallChild;
import gradus.grading.call.Callee;
import gradus.grading.call.Invocation;
import java.io.IOException;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A baseline: one public rung on one shape. The arguments are its name, the cores, the ranks, and whether data is resident. */
final class RungChild implements Callee {
    private final MatmulVariant rung;
    private final int threads, ranks;
    private final boolean resident;
    private @Nullable MatmulJob job;
    private @Nullable Supplier<Minima> product;
    private int n;

    private RungChild(MatmulVariant rung, int threads, int ranks, boolean resident) {
        this.threads = threads;
        this.rung = rung;
        this.ranks = ranks;
        this.resident = resident;
    }

    public static void main(String[] args) throws IOException, InterruptedException {
        MatmulVariant rung = Variants.named(MatmulVariant.class, args[0]);
        CallChild.serve(new RungChild(
                rung, Integer.parseInt(args[1]), Integer.parseInt(args[2]), Boolean.parseBoolean(args[3])));
    }

    @Override
    public void load(Invocation call) {
        MatmulCall given = MatmulCall.of(call.arguments());
        Shape shape = given.shape();
        float[] a = given.a(), b = given.b(), c = given.c();
        if (job == null) {
            int each = rung instanceof DistributedVariant ? Math.max(1, threads / ranks) : threads;
            Settings settings = Settings.defaults().withThreads(each).withRanks(ranks);
            rung.requireAvailable(settings);
            rung.warmUp(settings);
            job = rung.prepare(shape, settings);
        }
        MatmulJob prepared = job;
        if (resident) {
            prepared.load(a, b, c);
        }
        product = resident ? prepared::run : () -> prepared.multiply(a, b, c);
        n = shape.n();
    }

    @Override
    public int[] run() {
        return Objects.requireNonNull(product).get().cells().stream()
                .mapToInt(cell -> cell.row() * n + cell.col())
                .toArray();
    }

    @Override
    public void fetch() {
        if (resident) {
            Objects.requireNonNull(job).fetch();
        }
    }
}
