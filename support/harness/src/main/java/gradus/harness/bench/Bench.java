package gradus.harness.bench;

import static java.util.Objects.requireNonNull;

import gradus.core.Deployment;
import gradus.core.Settings;
import gradus.core.Variant;
import gradus.core.Variant.Role;
import gradus.harness.Progress;
import gradus.harness.bench.Fork.Reply;
import gradus.harness.results.Measurement;
import gradus.harness.results.Peak;
import gradus.harness.results.Problem;
import gradus.harness.results.Result;
import gradus.harness.results.Status;
import gradus.harness.results.VariantFacts;
import gradus.platform.OtherPrograms;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One benchmark run of any workload. It measures points, and relates each to baselines and peaks of the same run. */
public final class Bench {
    /** Speedups are quoted to two digits, so the slow baselines need not be timed for long. */
    private static final double SEQUENTIAL_BASELINE_SECONDS = 3;

    private final Settings settings;
    private final long seed;
    private final Budget budget;
    private final Set<Point> asked = new HashSet<>();
    private final Map<Point, List<Reply<Measurement>>> replies = new LinkedHashMap<>();
    private final List<Peak> peaks = new ArrayList<>();

    public Bench(Settings settings, long seed, Budget budget) {
        this.settings = settings;
        this.seed = seed;
        this.budget = budget;
    }

    /**
     * Measures the points and then their baselines, once for each fork, and finally the peaks. {@code store} runs after
     * every measurement.
     */
    public void run(List<Point> points, int forks, boolean withBaselines, Progress progress, Runnable store) {
        Consumer<Point> measure = point -> {
            progress.begin(point.toString());
            measure(point);
            store.run();
        };
        asked.addAll(points);
        List<Point> compared = withBaselines ? points : List.of();
        progress.expect(forks * (points.size() + baselinesOf(compared).size()) + (withBaselines ? 1 : 0));
        for (int fork = 0; fork < forks; fork++) {
            points.forEach(measure);
            // Only now is it known what hardware the ranks had, and so what they compare with.
            baselinesOf(compared).forEach(measure);
        }
        if (withBaselines) {
            progress.begin("the peak and the bandwidth");
            points.forEach(this::measurePeak);
            store.run();
        }
    }

    public Settings settings() {
        return settings;
    }

    public List<Peak> peaks() {
        return List.copyOf(peaks);
    }

    /** The results so far of the points that were asked for. */
    public List<Result> results() {
        return resultsOf(asked::contains);
    }

    /** The results so far of what was measured only for the ratios. */
    public List<Result> baselines() {
        return resultsOf(point -> !asked.contains(point));
    }

    private List<Result> resultsOf(Predicate<Point> wanted) {
        return replies.keySet().stream().filter(wanted).map(this::result).toList();
    }

    /** The result of a point that has been tried, with the ratios that are known so far. */
    public Result result(Point point) {
        Variant variant = point.variant();
        Reply<Measurement> last = requireNonNull(replies.get(point)).getLast();
        Optional<Measurement> measured = measured(point);
        Deployment deployment = measured.map(Measurement::deployment).orElse(null);
        int ranks = deployment == null ? point.ranks() : deployment.ranks();
        return new Result(
                variant.workload(),
                variant.name(),
                VariantFacts.of(variant),
                last.status(),
                last.reason(),
                deployment == null ? Math.max(point.threads(), 1) : deployment.threadsPerRank(),
                ranks == Point.OPEN ? null : ranks,
                point.multiprocessors() == Point.OPEN ? null : point.multiprocessors(),
                point.input().problem(),
                variant.rung().idea(),
                point.workload().accuracy(variant),
                measured.map(own -> point.workload().withRatios(own, point, this))
                        .orElse(null),
                seconds(point).map(seconds -> ratios(point, seconds)).orElse(Result.Ratios.NONE));
    }

    /** The samples of all forks, pooled. Empty if any fork failed. */
    public Optional<Measurement> measured(Point point) {
        return Optional.ofNullable(replies.get(point))
                .filter(forks -> forks.getLast().status() == Status.OK)
                .map(forks ->
                        Measurement.pooled(forks.stream().map(Reply::value).toList()));
    }

    /** The first yardstick on the same hardware and as many threads. {@code auto} has none: it may use a GPU. */
    public Optional<Point> yardstick(Point point) {
        return point.workload().variants().stream()
                .filter(peer -> peer.role() == Role.YARDSTICK && !peer.traits().distributed())
                .filter(peer -> peer.rung().tier().onGpu() == point.onGpu())
                .findFirst()
                .flatMap(peer -> peerThreads(point).map(threads -> Point.of(peer, point.input(), threads)));
    }

    private List<Point> baselinesOf(List<Point> points) {
        return points.stream()
                .filter(point -> obstacle(point).isEmpty())
                .flatMap(point ->
                        Stream.concat(point.workload().baselines(point, settings).stream(), yardstick(point).stream()))
                .distinct()
                .filter(baseline ->
                        !asked.contains(baseline) && obstacle(baseline).isEmpty())
                .toList();
    }

    private void measure(Point point) {
        if (!replies.containsKey(point) || measured(point).isPresent()) { // A skip or a failure is final.
            Reply<Measurement> reply =
                    obstacle(point).map(Reply::<Measurement>skipped).orElseGet(() -> fork(point));
            replies.computeIfAbsent(point, _ -> new ArrayList<>()).add(reply);
        }
    }

    /** Verifies and times a point in a JVM of its own, unless only this JVM can reach its ranks. */
    private Reply<Measurement> fork(Point point) {
        boolean brief = !asked.contains(point) && point.sequential().contains(point);
        Budget own = brief ? new Budget(Math.min(budget.seconds(), SEQUENTIAL_BASELINE_SECONDS)) : budget;
        Task task = new Task(point, point.applyTo(settings), seed, own);
        return point.variant().traits().tiedToThisJvm()
                ? Fork.attempt(task)
                : Fork.call(task, own.deadline(point.input().bytes(point.variant())));
    }

    private record Task(Point point, Settings settings, long seed, Budget budget) implements Fork.Task<Measurement> {
        @Override
        public Map<String, String> environment() {
            return point.variant().environment();
        }

        @Override
        public Measurement run() {
            point.variant().requireAvailable(settings);
            // The parent is the command's JVM, or the user's launcher with all its ranks.
            ProcessHandle ours = ProcessHandle.current().parent().orElse(ProcessHandle.current());
            int threads =
                    point.threads() == Point.OPEN ? settings.threads() : point.threads() * Math.max(point.ranks(), 1);
            Supplier<OptionalDouble> others = OtherPrograms.HERE.watch(ours, threads);
            return point.input()
                    .measure(point.variant(), settings, seed, budget)
                    .disturbedBy(others.get());
        }
    }

    private void measurePeak(Point point) {
        if (point.input().problem().unit().equals(Problem.GFLOPS)
                && seconds(point).isPresent()
                && peak(point).isEmpty()) {
            Optional<Peak> peak =
                    point.onGpu() ? Peaks.ofGpu(settings) : peerThreads(point).flatMap(Peaks::ofCpu);
            peak.ifPresent(peaks::add);
        }
    }

    private Optional<Peak> peak(Point point) {
        Integer threads = point.onGpu() ? null : peerThreads(point).orElse(Point.OPEN);
        return peaks.stream()
                .filter(peak -> Objects.equals(peak.threads(), threads))
                .findFirst();
    }

    private Result.Ratios ratios(Point point, double seconds) {
        List<Optional<Double>> sequential =
                point.sequential().stream().map(this::seconds).toList();
        Optional<Double> naive = sequential.stream().findFirst().flatMap(first -> first);
        Optional<Double> best = sequential.stream()
                .flatMap(Optional::stream)
                .min(Double::compare)
                .filter(_ -> sequential.getLast().isPresent());
        // A ratio over a yardstick that cannot use as many threads would flatter the rung.
        Optional<Point> vendor = yardstick(point)
                .filter(peer -> seconds(peer).isPresent()
                        && peer.variant().mostThreads() >= peerThreads(point).orElse(1));
        Optional<Double> atPeak = peak(point)
                .filter(_ -> peerThreads(point).isPresent()
                        && !point.variant().traits().tensorCores())
                .map(peak -> point.input().problem().work() / peak.gflops());
        return new Result.Ratios(
                over(naive, seconds),
                over(best, seconds),
                vendor.map(Point::name).orElse(null),
                over(vendor.flatMap(this::seconds), seconds),
                over(atPeak, seconds));
    }

    private static @Nullable Double over(Optional<Double> theirs, double ours) {
        return theirs.map(seconds -> seconds / ours).orElse(null);
    }

    private Optional<Double> seconds(Point point) {
        return measured(point).map(Measurement::medianSeconds);
    }

    private Optional<Integer> peerThreads(Point point) {
        Deployment ranks = measured(point).map(Measurement::deployment).orElse(null);
        return point.variant().role() == Role.CHOOSER
                ? Optional.empty()
                : point.workload().peerThreads(point, ranks);
    }

    private Optional<String> obstacle(Point point) {
        return point.variant().obstacle(point.applyTo(settings));
    }
}
