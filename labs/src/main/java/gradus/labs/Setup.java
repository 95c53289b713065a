package gradus.labs;

import gradus.core.BadInputException;
import gradus.core.Settings;
import gradus.core.matmul.Matmul;
import gradus.core.matmul.MatmulJob;
import gradus.core.matmul.SeededMatrix;
import gradus.core.matmul.Shape;
import java.io.Serializable;
import java.util.List;
import java.util.stream.Stream;

/**
 * What a lab may use.
 *
 * @param settings the threads and the GPU
 * @param seconds roughly how long to measure
 */
public record Setup(Settings settings, long seed, double seconds) implements Serializable {
    private static final int MOST_THREADS = 32;
    private static final int MOST_SECONDS = 600;

    /** More lanes than this do not read from the back of a hall. */
    private static final int MOST_THREADS_BY_DEFAULT = 8;

    public Setup {
        if (settings.threads() < 2 || settings.threads() > MOST_THREADS) {
            throw new BadInputException(
                    "A lab takes from 2 to " + MOST_THREADS + " threads, not " + settings.threads() + ".");
        }
        if (!(seconds > 0 && seconds <= MOST_SECONDS)) {
            throw new BadInputException(
                    "The budget must be above 0 and at most " + MOST_SECONDS + " seconds, not " + seconds + ".");
        }
    }

    public static int defaultThreads() {
        return Math.clamp(Runtime.getRuntime().availableProcessors(), 2, MOST_THREADS_BY_DEFAULT);
    }

    /** A rung's job with seeded matrices loaded, ready to run. The caller closes it. */
    MatmulJob product(String rung, Shape shape) {
        MatmulJob job = Matmul.prepare(rung, shape, settings);
        job.load(
                SeededMatrix.a(shape, seed).toMatrix().values(),
                SeededMatrix.b(shape, seed).toMatrix().values(),
                new float[shape.m() * shape.n()]);
        return job;
    }

    /** A small product for each thread, as a unit of work. Their rung holds nothing that needs closing. */
    List<MatmulJob> blocks() {
        return Stream.generate(() -> product("reordered", Shape.square(16)))
                .limit(settings.threads())
                .toList();
    }

    LabThreads threads() {
        return new LabThreads(settings.threads(), Runtime.getRuntime().availableProcessors());
    }
}
