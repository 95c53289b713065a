package gradus.harness.ep.bench;

import static java.util.Objects.requireNonNull;

import gradus.core.BadInputException;
import gradus.core.Settings;
import gradus.core.Tier;
import gradus.core.Variant.Role;
import gradus.core.ep.Ep;
import gradus.core.ep.EpOptions;
import gradus.core.ep.EpShape;
import gradus.core.ep.EpVariant;
import gradus.core.ep.LayerMemory;
import gradus.core.ep.RoutingLoad;
import gradus.core.ep.inputs.BatchSource;
import gradus.core.ep.inputs.SeededBatch;
import gradus.core.ep.layer.NetworkedVariant;
import gradus.harness.bench.Budget;
import gradus.harness.bench.Fork;
import gradus.harness.bench.Fork.Reply;
import gradus.harness.bench.Status;
import java.io.Serializable;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One benchmark run: it measures points, and relates each to the copy measured in the same run. */
public final class EpBench {

    /** One thing to measure: a variant on a batch, on so many threads, and perhaps on a part of each GPU. */
    public record Point(
            String name,
            BatchSource source,
            int threads,
            @Nullable Integer multiprocessors) implements Serializable {
        Point(String name, BatchSource source, int threads) {
            this(name, source, threads, null);
        }

        Settings applyTo(Settings settings) {
            Settings own = settings.withThreads(threads);
            return multiprocessors == null ? own : own.withMultiprocessors(multiprocessors);
        }

        EpVariant variant() {
            return Ep.variant(name);
        }

        @Override
        public String toString() {
            return name + (source instanceof SeededBatch seeded ? ", " + seeded.tokens() + " tokens" : "");
        }
    }

    private record Measure(Point point, EpOptions options, Settings settings, Budget budget)
            implements Fork.Task<EpMeasurement> {
        @Override
        public EpMeasurement run() {
            return EpStopwatch.measure(point.variant(), point.source, options, settings, budget);
        }
    }

    private final EpOptions options;
    private final Settings settings;
    private final Budget budget;
    private final Map<BatchSource, RoutingLoad> traffic = new HashMap<>();
    private final Map<Point, Reply<EpMeasurement>> replies = new HashMap<>();

    public EpBench(EpOptions options, Settings settings, Budget budget) {
        this.options = options;
        this.settings = settings;
        this.budget = budget;
    }

    /** Every variant on every batch and thread count. Refuses, before any work, a batch that fits none of them. */
    public List<Point> points(List<EpVariant> variants, List<BatchSource> sources, List<Integer> threads) {
        List<Point> points = new ArrayList<>();
        for (BatchSource source : sources) {
            EpShape shape = traffic(source).shape(options.mode());
            requireRoomForOne(variants, shape);
            for (EpVariant variant : variants) {
                threads.forEach(count -> points.add(new Point(
                        variant.name(), source, variant.threads(shape.ranks(), settings.withThreads(count)))));
            }
        }
        return points.stream().distinct().toList();
    }

    /** Repeats each point whose kernels move the rows for each count of multiprocessors. The copy keeps them all. */
    public List<Point> sweep(List<Point> points, List<Integer> multiprocessors) {
        multiprocessors.forEach(settings::withMultiprocessors);
        List<Point> swept = new ArrayList<>();
        for (Point point : points) {
            Tier tier = point.variant().rung().tier();
            boolean kernels = point.variant().role() == Role.RUNG && (tier == Tier.GPU || tier == Tier.MULTI_GPU);
            if (kernels && !multiprocessors.isEmpty()) {
                multiprocessors.forEach(count -> swept.add(new Point(point.name, point.source, point.threads, count)));
            } else {
                swept.add(point);
            }
        }
        return swept.stream().distinct().toList();
    }

    /** The further points that the ratios of these need. */
    public List<Point> baselines(List<Point> points) {
        return points.stream()
                .filter(point -> point.variant().obstacle(settings).isEmpty())
                .flatMap(point -> Stream.concat(yardstick(point).stream(), collective(point).stream()))
                .distinct()
                .filter(baseline -> !points.contains(baseline))
                .toList();
    }

    /** Verifies and times a point in a JVM of its own, unless only this one can reach its ranks. Again, it pools the rounds; one failure stands. */
    public void measure(Point point) {
        Reply<EpMeasurement> earlier = replies.get(point);
        if (earlier != null && earlier.status() != Status.OK) {
            return;
        }
        Settings own = point.applyTo(settings);
        Duration deadline = budget.deadline(traffic(point.source).combineBytes(options));
        Measure task = new Measure(point, options, own, budget);
        boolean tied = point.variant() instanceof NetworkedVariant networked && networked.isTiedToThisJvm();
        Reply<EpMeasurement> reply = point.variant()
                .obstacle(own)
                .map(Reply::<EpMeasurement>skipped)
                .orElseGet(() -> tied ? Fork.attempt(task) : Fork.call(task, deadline));
        if (earlier != null && earlier.value() != null && reply.value() != null) {
            reply = new Reply<>(Status.OK, earlier.value().pooled(reply.value()), null);
        }
        replies.put(point, reply);
    }

    /** The result of a measured point, with its ratios if its yardstick has been measured. */
    public EpResult result(Point point) {
        return EpResult.of(
                point,
                options,
                traffic(point.source),
                requireNonNull(replies.get(point)),
                median(yardstick(point)),
                median(collective(point)));
    }

    private @Nullable Round median(Optional<Point> yardstick) {
        return yardstick
                .map(replies::get)
                .map(Reply::value)
                .map(measured -> Round.median(measured.rounds()))
                .orElse(null);
    }

    /** The results of those of the points that have been measured so far. */
    public List<EpResult> results(List<Point> points) {
        return points.stream().filter(replies::containsKey).map(this::result).toList();
    }

    private RoutingLoad traffic(BatchSource source) {
        return traffic.computeIfAbsent(source, BatchSource::traffic);
    }

    private void requireRoomForOne(List<EpVariant> variants, EpShape shape) {
        List<BadInputException> refusals = new ArrayList<>();
        for (EpVariant variant : variants) {
            try {
                LayerMemory.requireRoom(variant, shape, options, settings);
                return;
            } catch (BadInputException refusal) {
                refusals.add(refusal);
            }
        }
        throw refusals.getFirst();
    }

    /**
     * For a variant with a network: MPI's own all-to-all of the same rows, if the ranks talk over that MPI. It spins
     * while it waits, so with more ranks than cores it would flatter the variant.
     */
    private Optional<Point> collective(Point point) {
        int ranks = traffic(point.source).shape(options.mode()).ranks();
        if (!(point.variant() instanceof NetworkedVariant networked)
                || (!networked.isTiedToThisJvm() && ranks > Runtime.getRuntime().availableProcessors())) {
            return Optional.empty();
        }
        return Ep.variants().stream()
                .filter(peer -> peer.role() == Role.YARDSTICK && peer instanceof NetworkedVariant)
                .filter(peer -> peer.obstacle(settings).isEmpty())
                .map(peer -> new Point(peer.name(), point.source, ranks))
                .findFirst();
    }

    /** The copy on the same hardware and as many threads. Threads beyond the cores would only slow it down. */
    private Optional<Point> yardstick(Point point) {
        boolean rung = point.variant().role() == Role.RUNG || point.variant() instanceof NetworkedVariant;
        int threads = rung ? Math.min(point.threads, Runtime.getRuntime().availableProcessors()) : point.threads;
        return Ep.variants().stream()
                .filter(peer -> peer.role() == Role.YARDSTICK && !(peer instanceof NetworkedVariant))
                .filter(peer -> peer.rung().tier().onGpu()
                        == point.variant().rung().tier().onGpu())
                .map(peer ->
                        new Point(peer.name(), point.source, peer.rung().tier().onGpu() ? 1 : threads))
                .findFirst();
    }
}
