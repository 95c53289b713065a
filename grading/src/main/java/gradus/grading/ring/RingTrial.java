package gradus.grading.ring;

import gradus.core.Words;
import gradus.course.Exchange.Layer;
import gradus.course.Exchange.Tokens;
import gradus.grading.assignment.Trial;
import gradus.grading.ring.RingCase.Run;
import gradus.grading.ring.RingFlaw.Mistake;
import gradus.grading.sandbox.Child;
import gradus.grading.sandbox.SubmissionFailure;
import gradus.grading.sandbox.SubmissionFailure.Cause;
import gradus.grading.sandbox.SubmissionFailure.Part;
import gradus.platform.ChildOutput;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One layer. Its time is that of dispatch plus that of combine. */
final class RingTrial implements Trial {
    private static final Duration SHRINKING = Duration.ofMillis(1500);

    private final RingCase input;

    /** Set if the last run's output was wrong, rather than missing. */
    private @Nullable RingFlaw flaw;

    RingTrial(RingCase input) {
        this.input = input;
    }

    @Override
    public String name() {
        return input.name();
    }

    /** A race shows as garbage, a missing row or a deadlock. So after any of those, the case runs again, watched. */
    @Override
    public double run(Child child) {
        try {
            return run(child, input.run() == Run.TIMED ? RingCodec.FAST : RingCodec.STRICT);
        } catch (SubmissionFailure failure) {
            List<String> race = failure.how() == Cause.WRONG || failure.how() == Cause.THREW
                    ? new RingTrial(input).race(child)
                    : List.of();
            if (race.size() > 1) {
                boolean read = race.getFirst().equals("read");
                fail(
                        new RingFlaw(
                                "A race: a slot was " + (read ? "read" : "written")
                                        + " while it belonged to the other rank.",
                                Optional.of(read ? Mistake.STALE_READ : Mistake.LATE_WRITE),
                                race.stream().skip(1).map(line -> "  " + line).toList()),
                        failure.part());
            }
            throw failure;
        }
    }

    private List<String> race(Child child) {
        try {
            run(child, RingCodec.WATCHED);
        } catch (SubmissionFailure expected) {
            if (!child.isAlive()) {
                return List.of();
            }
        }
        return child.lines(RingCodec.RACE);
    }

    private double run(Child child, int rings) {
        RingTraffic traffic = new RingTraffic(input);
        Layer layer = traffic.layer;
        int room = traffic.origins().size();
        MemorySegment shared = child.exchange(4L * layer.ranks() * room * layer.slotFloats() + 1);
        traffic.tokens.forEach(new RingCodec(shared)::put);

        Stream<Integer> numbers = Stream.concat(
                Stream.of(layer.ranks(), layer.experts(), layer.hidden(), layer.topK(), input.slots(), rings),
                traffic.routings.stream().map(routing -> routing.tokens()));
        child.call(Stream.concat(Stream.of(RingCodec.LOAD), numbers.map(String::valueOf))
                .toArray(String[]::new));
        double seconds = dispatch(traffic, room, child, shared);
        return input.run() == Run.DISPATCH ? seconds : seconds + combine(traffic, child, shared);
    }

    @Override
    public double runBaseline(Child child) {
        child.call(RingCodec.LOAD, input.token());
        double seconds = child.call(RingCodec.DISPATCH).seconds();
        child.call(RingCodec.RESULTS);
        return seconds + child.call(RingCodec.COMBINE).seconds();
    }

    private double dispatch(RingTraffic traffic, int room, Child child, MemorySegment shared) {
        int phase = ThreadLocalRandom.current().nextInt(RingCodec.SAMPLE_STRIDE);
        ChildOutput.Answer reply = child.call(RingCodec.DISPATCH, String.valueOf(phase));
        child.call(RingCodec.RECEIVED);
        RingCodec wire = new RingCodec(shared);
        List<Tokens> received = traffic.routings.stream()
                .map(_ -> wire.tokens(room, traffic.layer))
                .toList();
        String[] words = reply.text().split(" ", -1);
        requireTimely(words[0], received.stream().map(Tokens::values).toList(), phase);
        for (int rank = 0; rank < received.size(); rank++) {
            boolean given = rank + 1 < words.length && words[rank + 1].matches("-?\\d{1,9}");
            int count = given ? Integer.parseInt(words[rank + 1]) : -1;
            new DispatchCheck(traffic, rank, count, received.get(rank))
                    .flaw()
                    .ifPresent(found -> fail(found, Part.MAIN));
        }
        return reply.seconds();
    }

    private double combine(RingTraffic traffic, Child child, MemorySegment shared) {
        traffic.results.forEach(new RingCodec(shared)::put);
        child.call(RingCodec.RESULTS);
        int phase = ThreadLocalRandom.current().nextInt(RingCodec.SAMPLE_STRIDE);
        ChildOutput.Answer reply = child.call(RingCodec.COMBINE, String.valueOf(phase));
        child.call(RingCodec.COMBINED);
        RingCodec wire = new RingCodec(shared);
        List<float[]> out = traffic.tokens.stream()
                .map(mine -> wire.floats(mine.values().length))
                .toList();
        requireTimely(reply.text(), out, phase);
        IntStream.range(0, out.size())
                .forEach(rank -> new CombineCheck(traffic, rank, out.get(rank))
                        .flaw()
                        .ifPresent(found -> fail(found, Part.DERIVED)));
        return reply.seconds();
    }

    private void requireTimely(String fingerprint, List<float[]> arrays, int phase) {
        if (!fingerprint.equals(String.valueOf(RingCodec.fingerprint(arrays, phase)))) {
            fail(
                    new RingFlaw(
                            "Its output changed after the call had returned.", Optional.of(Mistake.LATE), List.of()),
                    Part.MAIN);
        }
    }

    private void fail(RingFlaw found, Part part) {
        flaw = found;
        throw new SubmissionFailure(Cause.WRONG, part, found.sentence(), List.of());
    }

    @Override
    public Explanation explain(SubmissionFailure failure, Supplier<Child> child) {
        if (failure.how() != Cause.WRONG && failure.how() != Cause.THREW) {
            return new Explanation(Optional.empty(), List.of(), input.token());
        }
        Failed first = new Failed(this, failure);
        Failed smallest = shrink(first, child);
        Optional<Mistake> mistake = first.mistake();
        if (mistake.isEmpty()
                && smallest.equals(first)
                && Failed.of(input, child).isEmpty()) {
            mistake = Optional.of(Mistake.RACE);
        }
        List<String> evidence = new ArrayList<>();
        if (!smallest.equals(first)) {
            evidence.add("The smallest failing case is " + smallest.trial.name() + "."
                    + (smallest.trial.flaw == null ? "" : " " + smallest.failure.reason()));
        }
        Optional.ofNullable(smallest.trial.flaw).ifPresent(wrong -> evidence.addAll(wrong.lines()));
        return new Explanation(
                mistake.map(named -> new Diagnosis(Words.of(named), named.words)),
                evidence,
                smallest.trial.input.token());
    }

    /** Takes any smaller case that fails in the same way, until none does or time is up. */
    private static Failed shrink(Failed first, Supplier<Child> child) {
        long deadline = System.nanoTime() + SHRINKING.toNanos();
        Failed smallest = first;
        List<RingCase> candidates = new ArrayList<>(first.trial.input.smaller());
        while (!candidates.isEmpty() && System.nanoTime() - deadline < 0) {
            Optional<Failed> failed = Failed.of(candidates.removeFirst(), child);
            if (failed.filter(first::isLike).isPresent()) {
                smallest = failed.get();
                candidates = new ArrayList<>(smallest.trial.input.smaller());
            }
        }
        return smallest;
    }

    private record Failed(RingTrial trial, SubmissionFailure failure) {
        static Optional<Failed> of(RingCase input, Supplier<Child> child) {
            RingTrial trial = new RingTrial(input);
            try {
                trial.run(child.get());
                return Optional.empty();
            } catch (SubmissionFailure failure) {
                return Optional.of(new Failed(trial, failure));
            }
        }

        Optional<Mistake> mistake() {
            return Optional.ofNullable(trial.flaw).flatMap(RingFlaw::mistake);
        }

        boolean isLike(Failed other) {
            return failure.how() == other.failure.how()
                    && mistake().equals(other.mistake())
                    && opening().equals(other.opening());
        }

        /** A thrown failure's first words name the exception, the deadlock or the rule. */
        private String opening() {
            return failure.how() == Cause.WRONG ? "" : failure.reason().split(":", -1)[0];
        }
    }
}
