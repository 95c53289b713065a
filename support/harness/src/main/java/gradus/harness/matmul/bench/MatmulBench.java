package gradus.harness.matmul.bench;

import gradus.core.Deployment;
import gradus.core.DistributedVariant;
import gradus.core.GpuCeiling.OnTensorCores;
import gradus.core.Memory;
import gradus.core.Settings;
import gradus.core.Tier;
import gradus.core.Variant.Role;
import gradus.core.matmul.Matmul;
import gradus.core.matmul.MatmulVariant;
import gradus.core.matmul.Shape;
import gradus.harness.bench.Budget;
import gradus.harness.bench.Fork.Reply;
import gradus.harness.bench.Peak;
import gradus.harness.bench.Statistics;
import gradus.harness.bench.Status;
import gradus.harness.matmul.bench.MatmulResult.Ratios;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One benchmark run: it measures points, and relates each to the baselines and peaks measured in the same run. */
public final class MatmulBench {
    /** Speedups are quoted to two digits, so the slow baselines need not be timed for long. */
    private static final double SEQUENTIAL_BASELINE_SECONDS = 3;

    private final Settings settings;
    private final long seed;
    private final Budget budget;
    private final Map<Point, Reply<Measurement>> replies = new HashMap<>();
    private final List<Peak> peaks = new ArrayList<>();
    private Peak.@Nullable OfGpu gpuPeak;

    public MatmulBench(Settings settings, long seed, Budget budget) {
        this.settings = settings;
        this.seed = seed;
        this.budget = budget;
    }

    /** Every variant at every size and thread count, size by size. */
    public static List<Point> points(List<MatmulVariant> variants, List<Shape> shapes, List<Integer> threads) {
        return shapes.stream()
                .flatMap(shape -> variants.stream()
                        .flatMap(variant -> threads.stream().map(count -> Point.of(variant, shape, count))))
                .distinct()
                .toList();
    }

    /** Refuses a size that cannot fit, before any work. Ranks check their own memory. */
    public static void requireRoom(List<Point> points) {
        points.stream()
                .filter(point -> !(point.variant() instanceof DistributedVariant))
                .forEach(point -> Memory.requireHeap(
                        "A " + point.shape() + " product", point.shape().bytes()));
    }

    /** The further points that the ratios of these need: the first and last sequential rungs, and the vendor's. What
     * ranks compare with is certain only once they have been measured. */
    public List<Point> baselines(List<Point> points) {
        return points.stream()
                .filter(this::available)
                .flatMap(point -> {
                    List<Point> sequential = sequential(point.shape());
                    return Stream.concat(
                            Stream.of(sequential.getFirst(), sequential.getLast()), vendor(point).stream());
                })
                .distinct()
                .filter(baseline -> !points.contains(baseline) && available(baseline))
                .toList();
    }

    /** Measuring a point again pools the samples of both JVMs. One failure stands, whatever follows. */
    public void measure(Point point) {
        measure(point, budget);
    }

    public void measureBaseline(Point point) {
        boolean sequential = point.variant().rung().tier() == Tier.SEQUENTIAL;
        measure(point, sequential ? new Budget(Math.min(budget.seconds(), SEQUENTIAL_BASELINE_SECONDS)) : budget);
    }

    /** Measures the ceilings of the hardware that this point ran on, unless they are known. */
    public void measurePeak(Point point) {
        if (seconds(point).isEmpty() || peakGflops(point).isPresent()) {
            return;
        }
        if (point.onGpu()) {
            gpuPeak = Peak.measureGpu(settings).orElse(null);
        } else {
            peerThreads(point).flatMap(Peak::measure).ifPresent(peaks::add);
        }
    }

    public List<Peak> peaks() {
        return List.copyOf(peaks);
    }

    public Peak.@Nullable OfGpu gpuPeak() {
        return gpuPeak;
    }

    /** The results of those of the points that have been measured so far. */
    public List<MatmulResult> results(List<Point> points) {
        return points.stream().filter(replies::containsKey).map(this::result).toList();
    }

    /** The result of a measured point, with the ratios that are known so far. */
    public MatmulResult result(Point point) {
        return MatmulResult.of(
                point,
                Objects.requireNonNull(replies.get(point)),
                seconds(point).map(seconds -> ratios(point, seconds)).orElse(null));
    }

    private void measure(Point point, Budget pointBudget) {
        Reply<Measurement> earlier = replies.get(point);
        if (earlier != null && earlier.status() != Status.OK) {
            return;
        }
        Reply<Measurement> reply = point.measure(settings, seed, pointBudget);
        if (earlier != null && earlier.value() != null && reply.value() != null) {
            reply = new Reply<>(Status.OK, earlier.value().pooled(reply.value()), null);
        }
        replies.put(point, reply);
    }

    private Ratios ratios(Point point, double seconds) {
        List<Point> sequential = sequential(point.shape());
        Optional<Double> bestSequential = seconds(sequential.getLast())
                .flatMap(_ -> sequential.stream()
                        .flatMap(rung -> seconds(rung).stream())
                        .min(Double::compare));
        Optional<Point> vendor = vendor(point).filter(peer -> seconds(peer).isPresent());
        Optional<Double> secondsAtPeak = peerThreads(point)
                .flatMap(_ -> peakGflops(point))
                .filter(_ -> point.variant().role() != Role.CHOOSER && !(point.variant() instanceof OnTensorCores))
                .map(gflops -> point.shape().flops() / 1e9 / gflops);
        return new Ratios(
                over(seconds(sequential.getFirst()), seconds),
                over(bestSequential, seconds),
                vendor.map(Point::name).orElse(null),
                over(vendor.flatMap(this::seconds), seconds),
                over(secondsAtPeak, seconds));
    }

    private static @Nullable Double over(Optional<Double> theirs, double ours) {
        return theirs.map(seconds -> seconds / ours).orElse(null);
    }

    private Optional<Double> seconds(Point point) {
        return Optional.ofNullable(replies.get(point))
                .map(Reply::value)
                .map(measured -> Statistics.median(measured.samples()));
    }

    private Optional<Double> peakGflops(Point point) {
        if (point.onGpu()) {
            return Optional.ofNullable(gpuPeak).map(Peak.OfGpu::gflops);
        }
        return peerThreads(point)
                .flatMap(threads ->
                        peaks.stream().filter(peak -> peak.threads() == threads).findFirst())
                .map(Peak::gflops);
    }

    /**
     * The threads that give a yardstick this point's hardware: for ranks, the cores that they really had. Empty if no
     * process that this JVM starts can have it, as with several hosts or GPUs, or a launcher that pinned rank 0.
     */
    private Optional<Integer> peerThreads(Point point) {
        Deployment ranks = Optional.ofNullable(replies.get(point))
                .map(Reply::value)
                .map(Measurement::deployment)
                .orElse(null);
        if (ranks == null) {
            return Optional.of(point.threads()).filter(_ -> !(point.variant() instanceof DistributedVariant));
        }
        boolean inReach = point.onGpu()
                ? ranks.gpus() == 1
                : ranks.hosts() == 1 && ranks.cores() <= Runtime.getRuntime().availableProcessors();
        return inReach ? Optional.of(ranks.cores()) : Optional.empty();
    }

    private boolean available(Point point) {
        return point.variant().obstacle(point.settings(settings)).isEmpty();
    }

    private static List<Point> sequential(Shape shape) {
        return Matmul.variants().stream()
                .filter(variant -> variant.role() == Role.RUNG && variant.rung().tier() == Tier.SEQUENTIAL)
                .map(variant -> Point.of(variant, shape, 1))
                .toList();
    }

    /** The first yardstick on the same hardware and as many threads. A chooser may run on either kind, so has none. */
    private Optional<Point> vendor(Point point) {
        return Matmul.variants().stream()
                .filter(peer ->
                        peer.role() == Role.YARDSTICK && peer.rung().tier().onGpu() == point.onGpu())
                .filter(_ -> point.variant().role() != Role.CHOOSER)
                .flatMap(peer -> peerThreads(point).map(threads -> Point.of(peer, point.shape(), threads)).stream())
                .findFirst();
    }
}
