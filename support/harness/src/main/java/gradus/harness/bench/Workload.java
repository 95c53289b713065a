package gradus.harness.bench;

import gradus.core.BadInputException;
import gradus.core.Deployment;
import gradus.core.Settings;
import gradus.core.Variant;
import gradus.core.Variants;
import gradus.core.Words;
import gradus.harness.ConformanceReport;
import gradus.harness.WrongResultException;
import gradus.harness.results.Measurement;
import gradus.harness.results.Measurement.Details;
import gradus.harness.results.Problem;
import java.io.Serializable;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.ServiceLoader;
import org.jspecify.annotations.Nullable;

/**
 * A problem that climbs the ladder. A public class named in {@code META-INF/services/gradus.harness.bench.Workload}
 * gets {@code gradus list}, {@code verify}, {@code bench} and a report, for the variants that name its id.
 */
public interface Workload {
    List<Workload> ALL = ServiceLoader.load(Workload.class, Workload.class.getClassLoader()).stream()
            .map(ServiceLoader.Provider::get)
            .sorted(Comparator.comparingInt(workload -> workload.facts().order))
            .toList();

    /**
     * What a workload is called, and the records that its stored results are read into.
     *
     * @param id the name on the command line and in results
     * @param title the heading of its part of a report
     * @param order its place in lists; matmul has 1, and ep has 2
     * @param details null if its measurements have none
     */
    record Facts(
            String id,
            String title,
            int order,
            Class<? extends Problem> problem,
            @Nullable Class<? extends Details> details) {}

    /** Makes one problem's inputs in the JVM that measures it. */
    interface Input extends Serializable {
        Problem problem();

        /** Verifies the variant and then times it, or throws {@link WrongResultException}. */
        Measurement measure(Variant variant, Settings settings, long seed, Budget budget);

        /** The threads that a variant uses when so many are asked for. Ranks share out the cores themselves. */
        default int threads(Variant variant, int asked) {
            return !variant.rung().tier().usesThreads() ? 1 : variant.traits().distributed() ? Point.OPEN : asked;
        }

        /** About how much data a measurement must make and check. A larger input may take longer. */
        default long bytes(Variant variant) {
            return 0;
        }
    }

    static Workload named(String id) {
        return Words.choose("workload", id, ALL, Workload::id);
    }

    static List<String> ids() {
        return ALL.stream().map(Workload::id).toList();
    }

    Facts facts();

    default String id() {
        return facts().id;
    }

    /** Runs the conformance suite. */
    ConformanceReport verify(Variant variant, Settings settings);

    /** The input for one of {@code --sizes}. A workload whose {@code bench} has options of its own needs none. */
    default Input input(String size) {
        throw new BadInputException(id() + " takes no plain sizes.");
    }

    /** Its rungs from the bottom up, then its yardsticks, then {@code auto}. */
    default List<Variant> variants() {
        return Variants.all().stream()
                .filter(variant -> variant.workload().equals(id()))
                .toList();
    }

    /** The variant's class of accuracy, if this workload has classes. */
    default @Nullable String accuracy(Variant variant) {
        return null;
    }

    /** What to measure for a point's ratios, beside its yardstick: the first and last sequential rungs. */
    default List<Point> baselines(Point point, Settings settings) {
        List<Point> sequential = point.sequential();
        return sequential.isEmpty() ? sequential : List.of(sequential.getFirst(), sequential.getLast());
    }

    /**
     * The threads that give a yardstick this point's hardware: for ranks, the cores that they really had. Empty if no
     * process that this JVM starts can have it, as with several hosts or GPUs, or a launcher that pinned rank 0.
     */
    default Optional<Integer> peerThreads(Point point, @Nullable Deployment ranks) {
        if (ranks == null) {
            return Optional.of(point.threads())
                    .filter(_ -> !point.variant().traits().distributed());
        }
        boolean inReach = point.onGpu()
                ? ranks.gpus() == 1
                : ranks.hosts() == 1 && ranks.cores() <= Runtime.getRuntime().availableProcessors();
        return inReach ? Optional.of(ranks.cores()) : Optional.empty();
    }

    /** The measurement with any ratios of this workload's own, from what the bench has measured so far. */
    default Measurement withRatios(Measurement measured, Point point, Bench bench) {
        return measured;
    }
}
