package gradus.harness.ep.bench;

import gradus.core.Deployment;
import gradus.core.Settings;
import gradus.core.Traits;
import gradus.core.Variant;
import gradus.core.Variant.Role;
import gradus.core.ep.EpVariant;
import gradus.harness.ConformanceReport;
import gradus.harness.bench.Bench;
import gradus.harness.bench.Point;
import gradus.harness.bench.Workload;
import gradus.harness.ep.EpConformance;
import gradus.harness.results.Measurement;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Dispatch and combine, as the harness sees them. */
public final class EpWorkload implements Workload {
    @Override
    public Facts facts() {
        return new Facts(EpVariant.WORKLOAD, "Dispatch and combine", 2, EpLayer.class, EpDetails.class);
    }

    @Override
    public ConformanceReport verify(Variant variant, Settings settings) {
        return EpConformance.run((EpVariant) variant, settings);
    }

    /**
     * For a variant with a network: MPI's own all-to-all of the same rows, if the ranks talk over that MPI. It spins
     * while it waits, so with more ranks than cores it would flatter the variant.
     */
    @Override
    public List<Point> baselines(Point point, Settings settings) {
        Traits traits = point.variant().traits();
        boolean fair = traits.tiedToThisJvm()
                || point.threads() <= Runtime.getRuntime().availableProcessors();
        return variants().stream()
                .filter(_ -> traits.distributed() && fair)
                .filter(peer -> peer.role() == Role.YARDSTICK && peer.traits().distributed())
                .map(peer -> Point.of(peer, point.input(), 1))
                .limit(1)
                .toList();
    }

    /** Threads beyond the cores would only slow the copy down. */
    @Override
    public Optional<Integer> peerThreads(Point point, @Nullable Deployment ranks) {
        boolean isCopy = point.variant().role() == Role.YARDSTICK
                && !point.variant().traits().distributed();
        int cores = Runtime.getRuntime().availableProcessors();
        return Optional.of(isCopy ? point.threads() : Math.min(point.threads(), cores));
    }

    @Override
    public Measurement withRatios(Measurement measured, Point point, Bench bench) {
        Function<Optional<Point>, Optional<EpDetails>> details =
                peer -> peer.flatMap(bench::measured).map(theirs -> theirs.details(EpDetails.class));
        Optional<Point> alltoallv = baselines(point, bench.settings()).stream().findFirst();
        EpLayer computed = point.variant().role() == Role.YARDSTICK
                ? null
                : (EpLayer) point.input().problem();
        return measured.with(measured.details(EpDetails.class)
                .completed(computed, details.apply(bench.yardstick(point)), details.apply(alltoallv)));
    }

    /** Repeats each point whose kernels move the rows for each count of multiprocessors. The copy keeps them all. */
    public static Stream<Point> sweep(Point point, List<Integer> multiprocessors) {
        boolean kernels = point.variant().role() == Role.RUNG
                && point.onGpu()
                && !point.variant().traits().distributed();
        return kernels && !multiprocessors.isEmpty()
                ? multiprocessors.stream()
                        .distinct()
                        .map(count -> new Point(
                                point.workloadId(), point.name(), point.input(), point.threads(), Point.OPEN, count))
                : Stream.of(point);
    }
}
