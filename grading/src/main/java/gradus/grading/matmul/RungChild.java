package gradus.grading.matmul;

import gradus.core.Settings;
import gradus.core.Variants;
import gradus.core.matmul.DistributedVariant;
import gradus.core.matmul.MatmulJob;
import gradus.core.matmul.MatmulVariant;
import gradus.core.matmul.Minima;
import gradus.grading.call.CallChild;
import gradus.grading.call.Callee;
import gradus.grading.call.Invocation;
import java.io.IOException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A baseline: one public rung on one shape. The arguments are its name, the cores, the ranks, and whether data is resident. */
final class RungChild implements Callee {
    private final MatmulVariant rung;
    private final Settings settings;
    private final boolean resident;
    private @Nullable MatmulJob job;
    private @Nullable MatmulCall given;

    private RungChild(String[] args) {
        rung = Variants.named(MatmulVariant.class, args[0]);
        int threads = Integer.parseInt(args[1]), ranks = Integer.parseInt(args[2]);
        int each = rung instanceof DistributedVariant ? Math.max(1, threads / ranks) : threads;
        settings = Settings.defaults().withThreads(each).withRanks(ranks);
        resident = Boolean.parseBoolean(args[3]);
    }

    public static void main(String[] args) throws IOException, InterruptedException {
        CallChild.serve(new RungChild(args));
    }

    @Override
    public void load(Invocation call) {
        given = MatmulCall.of(call.arguments());
        if (job == null) {
            rung.requireAvailable(settings);
            rung.warmUp(settings);
            job = rung.prepare(given.shape(), settings);
        }
        if (resident) {
            job.load(given.a(), given.b(), given.c());
        }
    }

    @Override
    public int[] run() {
        MatmulJob prepared = Objects.requireNonNull(job);
        MatmulCall call = Objects.requireNonNull(given);
        Minima minima = resident ? prepared.run() : prepared.multiply(call.a(), call.b(), call.c());
        return minima.cells().stream()
                .mapToInt(cell -> cell.row() * call.shape().n() + cell.col())
                .toArray();
    }

    @Override
    public void fetch() {
        if (resident) {
            Objects.requireNonNull(job).fetch();
        }
    }
}
