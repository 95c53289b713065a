package gradus.grading.ring;

import gradus.core.Words;
import gradus.course.Exchange.Layer;
import gradus.course.Exchange.Tokens;
import gradus.grading.assignment.Shrinker;
import gradus.grading.assignment.Trial;
import gradus.grading.ring.RingCase.Run;
import gradus.grading.ring.RingFlaw.Mistake;
import gradus.grading.sandbox.Child;
import gradus.grading.sandbox.SubmissionFailure;
import gradus.grading.sandbox.SubmissionFailure.Cause;
import gradus.grading.sandbox.SubmissionFailure.Part;
import gradus.platform.ChildOutput;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Supplier;

/** One layer. Its time is that of dispatch plus that of combine. */
final class RingTrial implements Trial {

    private final RingCase input;

    /** Present if the last run's output was wrong, rather than missing. */
    private Optional<RingFlaw> flaw = Optional.empty();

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
            if (failure.isSurvived()) {
                reject(new RingTrial(input).race(child), failure.part());
            }
            throw failure;
        }
    }

    private Optional<RingFlaw> race(Child child) {
        try {
            run(child, RingCodec.WATCHED);
        } catch (SubmissionFailure expected) {
            if (!child.isAlive()) {
                return Optional.empty();
            }
        }
        List<String> story = child.lines(RingCodec.RACE);
        boolean read = story.getFirst().equals("read");
        String sentence = "A race: a slot was " + (read ? "read" : "written") + " while it belonged to the other rank.";
        List<String> lines = story.stream().skip(1).map(line -> "  " + line).toList();
        var race = new RingFlaw(sentence, Optional.of(read ? Mistake.STALE_READ : Mistake.LATE_WRITE), lines);
        return Optional.of(race).filter(_ -> !lines.isEmpty());
    }

    private double run(Child child, int rings) {
        RingTraffic traffic = new RingTraffic(input);
        Layer layer = traffic.layer;
        int room = traffic.origins.size();
        MemorySegment shared = child.exchange(4L * layer.ranks() * room * layer.slotFloats() + 1);
        traffic.tokens.forEach(new RingCodec(shared)::put);

        List<Object> words = new ArrayList<>(List.of(RingCodec.LOAD, layer.ranks(), layer.experts(), layer.hidden()));
        words.addAll(List.of(layer.topK(), input.slots(), rings));
        traffic.routings.forEach(routing -> words.add(routing.tokens()));
        child.call(words.stream().map(String::valueOf).toArray(String[]::new));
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
            reject(new DispatchCheck(traffic, rank, count, received.get(rank)).flaw(), Part.MAIN);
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
        for (int rank = 0; rank < out.size(); rank++) {
            reject(new CombineCheck(traffic, rank, out.get(rank)).flaw(), Part.DERIVED);
        }
        return reply.seconds();
    }

    private void requireTimely(String fingerprint, List<float[]> arrays, int phase) {
        if (!fingerprint.equals(RingCodec.fingerprint(arrays, phase))) {
            String sentence = "Its output changed after the call had returned.";
            reject(Optional.of(new RingFlaw(sentence, Optional.of(Mistake.LATE), List.of())), Part.MAIN);
        }
    }

    private void reject(Optional<RingFlaw> found, Part part) {
        if (found.isPresent()) {
            flaw = found;
            throw new SubmissionFailure(Cause.WRONG, part, found.get().sentence(), List.of());
        }
    }

    @Override
    public Explanation explain(SubmissionFailure failure, Supplier<Child> child) {
        if (!failure.isSurvived()) {
            return new Explanation(Optional.empty(), List.of(), input.token());
        }
        List<Object> symptom = symptom(failure);
        RingTrial smallest = Shrinker.shrink(input, this, RingCase.AXES, other -> {
            RingTrial trial = new RingTrial(other);
            return trial.failureOn(child)
                    .map(trial::symptom)
                    .filter(symptom::equals)
                    .map(_ -> trial);
        });
        List<String> evidence =
                new ArrayList<>(smallest.flaw.map(RingFlaw::lines).orElse(List.of()));
        Optional<Mistake> mistake = flaw.flatMap(RingFlaw::mistake);
        if (!smallest.input.equals(input)) {
            String sentence = smallest.flaw.map(wrong -> " " + wrong.sentence()).orElse("");
            evidence.addFirst("The smallest failing case is " + smallest.name() + "." + sentence);
        } else if (mistake.isEmpty() && new RingTrial(input).failureOn(child).isEmpty()) {
            mistake = Optional.of(Mistake.RACE);
        }
        return new Explanation(
                mistake.map(named -> new Diagnosis(Words.of(named), named.words)), evidence, smallest.input.token());
    }

    private Optional<SubmissionFailure> failureOn(Supplier<Child> child) {
        try {
            run(child.get());
            return Optional.empty();
        } catch (SubmissionFailure failure) {
            return Optional.of(failure);
        }
    }

    /** The same for cases that fail alike. A thrown failure's first words name the exception, the deadlock or the rule. */
    private List<Object> symptom(SubmissionFailure failure) {
        String opening = failure.how() == Cause.WRONG ? "" : failure.reason().split(":", -1)[0];
        return List.of(failure.how(), flaw.flatMap(RingFlaw::mistake), opening);
    }
}
