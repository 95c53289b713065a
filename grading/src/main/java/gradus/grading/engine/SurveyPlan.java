package gradus.grading.engine;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import gradus.core.BadInputException;
import gradus.core.Tier;
import gradus.core.Variant;
import gradus.core.Variant.Role;
import gradus.core.Variants;
import gradus.grading.assignment.Assignment;
import gradus.grading.assignment.Baseline;
import gradus.grading.assignment.GradedProblem;
import gradus.grading.assignment.ParallelProblem;
import gradus.grading.assignment.RubricItem;
import gradus.harness.results.Coursework;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What a student's own report times: each part, on more and more workers if it is parallel, and what it is graded against. */
public final class SurveyPlan {
    /** The most ranks that an assignment may have. */
    private static final int MOST_WORKERS = 64;

    /**
     * One program on one shape. The student's own programs are the rungs, and all others are yardsticks.
     *
     * @param part has this point's threads and ranks
     * @param baseline the problem's name for the program; null for the part itself
     */
    record Point(
            String name,
            String idea,
            Role role,
            Tier tier,
            Assignment part,
            @Nullable String baseline,
            Coursework problem) {
        String shape() {
            return problem.sizes();
        }

        boolean hasRanks() {
            return tier.compareTo(Tier.GPU) > 0;
        }

        boolean isSequential() {
            return !tier.onGpu() && (!tier.usesThreads() || (hasRanks() ? part.ranks() : part.threads()) == 1);
        }

        boolean isBeside(Point other) {
            return problem.equals(other.problem) && tier.onGpu() == other.tier.onGpu();
        }

        @Override
        public String toString() {
            return name + " on " + shape()
                    + (tier.usesThreads() ? " with " + part.threads() + (hasRanks() ? " ranks" : " threads") : "");
        }
    }

    private final List<Integer> workers;
    private final List<Point> points = new ArrayList<>();

    /**
     * Refuses what could not be timed, with a BadInputException.
     *
     * @param shapes empty for the assignment's own
     * @param counts of threads or ranks; empty for the powers of two up to this machine's cores
     */
    public SurveyPlan(Assignment whole, List<String> shapes, List<Integer> counts) {
        if (counts.stream().anyMatch(count -> count < 1 || count > MOST_WORKERS)) {
            throw new BadInputException("Each count of --threads must be from 1 to " + MOST_WORKERS + ".");
        }
        if (!counts.isEmpty() && whole.eachPart().stream().noneMatch(SurveyPlan::isSwept)) {
            throw new BadInputException("Nothing here shares one problem among threads or ranks. Leave out --threads.");
        }
        int cores = Math.min(Runtime.getRuntime().availableProcessors(), MOST_WORKERS);
        Stream<Integer> usual = IntStream.rangeClosed(1, cores)
                .filter(count -> Integer.bitCount(count) == 1 || count == cores)
                .boxed();
        workers = Stream.concat(Stream.of(1), counts.isEmpty() ? usual : counts.stream())
                .distinct()
                .sorted()
                .toList();
        Collection<List<Assignment>> ladders = whole.eachPart().stream()
                .collect(groupingBy(
                        part -> List.of(
                                part.problem().workload(),
                                part.problem().files(part).keySet()),
                        LinkedHashMap::new,
                        toList()))
                .values();
        for (List<Assignment> parts : ladders) {
            for (String shape : shapes.isEmpty()
                    ? List.of(usualShape(parts))
                    : shapes.stream().distinct().toList()) {
                parts.forEach(part -> RubricReader.requireShape(part.problem(), part.limits(), shape));
                GradedProblem.Work work = parts.getFirst().problem().work(shape);
                String options = ladders.size() > 1 ? parts.getFirst().name() : "";
                addLadder(parts, !whole.parts().isEmpty(), new Coursework(shape, options, work.amount(), work.unit()));
            }
        }
    }

    /** Up the ladder, with each of the student's programs before the others of its tier. */
    List<Point> points() {
        return points.stream()
                .sorted(Comparator.comparing(Point::tier).thenComparing(Point::role))
                .toList();
    }

    /** One shape for all parts, or their speeds could not be compared. A parallel part's is large enough to share out. */
    private static String usualShape(List<Assignment> parts) {
        List<RubricItem> items = Stream.concat(parts.stream().filter(SurveyPlan::isSwept), parts.stream())
                .flatMap(part -> part.rubric().stream())
                .toList();
        return Stream.of(
                        each(items, RubricItem.Speed.class).map(RubricItem.Speed::shape),
                        each(items, RubricItem.Parallelism.class).map(RubricItem.Parallelism::shape),
                        each(items, RubricItem.Counts.class).map(RubricItem.Counts::shape),
                        each(items, RubricItem.Messages.class).map(RubricItem.Messages::shape),
                        each(items, RubricItem.Cases.class).flatMap(cases -> cases.shapes().reversed().stream()))
                .flatMap(shapes -> shapes)
                .findFirst()
                .orElseThrow(() -> new BadInputException(
                        "The rubric of " + parts.getFirst().name() + " names no shape to time. Give one with --size."));
    }

    private void addLadder(List<Assignment> parts, boolean inParts, Coursework problem) {
        for (Assignment part : parts) {
            String name = inParts ? "your " + part.name() : "yours";
            add(new Point(name, part.entryFile(), Role.RUNG, tierOf(part), part, null, problem), isSwept(part));
        }
        GradedProblem graded = parts.getFirst().problem();
        List<Variant> rungs = Variants.all().stream()
                .filter(rung -> rung.workload().equals(graded.workload()))
                .toList();
        for (String name : graded.baselines()) {
            if (rungs.isEmpty()) {
                addOther(name, parts, problem);
            } else if (rungs.stream().noneMatch(rung -> rung.name().equals(name))) {
                // The workload's further baselines run on threads, beside the first part that names them.
                String idea = graded.describeBaseline(name);
                parts.stream()
                        .filter(part -> names(part, name))
                        .limit(1)
                        .forEach(part -> add(
                                new Point("the " + name, idea, Role.YARDSTICK, Tier.MULTICORE, part, name, problem),
                                isSwept(part)));
            }
        }
        for (Variant rung : rungs) {
            boolean topOfItsTier = rungs.reversed().stream()
                    .filter(other -> other.role() == Role.RUNG
                            && other.rung().tier() == rung.rung().tier())
                    .limit(1)
                    .anyMatch(rung::equals);
            addRung(rung, topOfItsTier, parts, problem);
        }
    }

    /** Those that the rubric names, and the best with plain loops and with vectors if the student has got so far. */
    private void addRung(Variant rung, boolean topOfItsTier, List<Assignment> parts, Coursework problem) {
        Tier tier = rung.rung().tier();
        boolean leadsThere = topOfItsTier
                && tier.compareTo(Tier.VECTOR) <= 0
                && parts.stream().anyMatch(part -> tierOf(part).compareTo(tier) >= 0);
        parts.stream()
                .filter(part -> tierOf(part).onGpu() == tier.onGpu() && (leadsThere || names(part, rung.name())))
                .findFirst()
                .ifPresent(part -> add(
                        new Point(
                                "Gradus's " + rung.name(),
                                rung.rung().idea(),
                                Role.YARDSTICK,
                                tier,
                                part,
                                rung.name(),
                                problem),
                        isSwept(part) && tier.usesThreads()));
    }

    /** A baseline of an instructor's own problem. The student's own sequential version need only exist if it is named. */
    private void addOther(String name, List<Assignment> parts, Coursework problem) {
        Assignment part = parts.getFirst();
        GradedProblem graded = part.problem();
        Baseline baseline = graded.baseline(part, name);
        String idea = graded.describeBaseline(name);
        if (baseline instanceof Baseline.Own && parts.stream().anyMatch(each -> names(each, name))) {
            add(new Point("your own " + name, idea, Role.RUNG, Tier.SEQUENTIAL, part, name, problem), false);
        } else if (baseline instanceof Baseline.Built) {
            // The first is the plain reference. Any other is written as a submission is.
            boolean plain = name.equals(graded.baselines().getFirst());
            Tier tier = plain ? Tier.SEQUENTIAL : tierOf(part);
            add(new Point("the " + name, idea, Role.YARDSTICK, tier, part, name, problem), !plain && isSwept(part));
        }
    }

    private void add(Point point, boolean swept) {
        Stream<Assignment> parts = swept ? workers.stream().map(point.part::withWorkers) : Stream.of(point.part);
        parts.forEach(part -> points.add(
                new Point(point.name, point.idea, point.role, point.tier, part, point.baseline, point.problem)));
    }

    private static boolean names(Assignment part, String baseline) {
        return Stream.concat(
                        each(part.rubric(), RubricItem.Speed.class).map(RubricItem.Speed::baseline),
                        each(part.rubric(), RubricItem.Counts.class).map(RubricItem.Counts::baseline))
                .anyMatch(baseline::equals);
    }

    /** A layer's ranks each bring their own tokens, so more of them would not share one problem. */
    private static boolean isSwept(Assignment part) {
        return tierOf(part).usesThreads() && part.problem() instanceof ParallelProblem;
    }

    private static Tier tierOf(Assignment part) {
        if (part.language().tier() != Tier.MULTICORE) {
            return part.language().tier();
        }
        if (part.threads() > 1 || part.rubric().stream().anyMatch(item -> ThreadItems.threadsOf(item) > 0)) {
            return Tier.MULTICORE;
        }
        return part.allow().stream().anyMatch(api -> api.endsWith("vector")) ? Tier.VECTOR : Tier.SEQUENTIAL;
    }

    private static <T> Stream<T> each(List<RubricItem> items, Class<T> kind) {
        return items.stream().filter(kind::isInstance).map(kind::cast);
    }
}
