package gradus.grading.ring;

import gradus.core.ep.EpVariant;
import gradus.course.Exchange;
import gradus.course.Node;
import gradus.grading.assignment.Assignment;
import gradus.grading.assignment.Baseline;
import gradus.grading.assignment.GradedProblem;
import gradus.grading.assignment.Trial;
import gradus.grading.ring.RingCase.Gate;
import gradus.grading.ring.RingCase.Run;
import gradus.grading.sandbox.Launch;
import gradus.grading.sandbox.SubmissionFailure;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.SplittableRandom;
import java.util.stream.Stream;

/** The entry class implements {@link Exchange}, and its ranks share nothing but the rings of a {@link Node}. */
public final class RingProblem implements GradedProblem {
    private record Sizes(int ranks, int tokens, int topK, int localExperts, int slots, List<Gate> gates) {}

    private static final List<Gate> BOTH = List.of(Gate.UNIFORM, Gate.RAGGED), ALL = List.of(Gate.values());
    private static final List<Sizes> USUAL = List.of(
            new Sizes(2, 6, 2, 2, 16, List.of(Gate.UNIFORM)),
            new Sizes(1, 5, 2, 3, 16, BOTH),
            new Sizes(3, 8, 3, 2, 16, BOTH),
            new Sizes(2, 40, 2, 4, 8, BOTH),
            new Sizes(4, 50, 4, 3, 8, BOTH));
    private static final List<Sizes> PRESSURE = List.of(
            new Sizes(2, 0, 1, 1, 2, List.of(Gate.UNIFORM)),
            new Sizes(2, 9, 1, 1, 1, ALL),
            new Sizes(3, 20, 2, 1, 2, ALL),
            new Sizes(7, 3, 1, 2, 3, List.of(Gate.HOT, Gate.RAGGED)),
            new Sizes(5, 40, 6, 4, 3, ALL));

    @Override
    public String workload() {
        return EpVariant.WORKLOAD;
    }

    @Override
    public Baseline baseline(Assignment assignment, String rung) {
        return new Baseline.Rung(Launch.of(EpRungChild.class, rung, String.valueOf(assignment.threads())));
    }

    @Override
    public List<Suite> suites() {
        return List.of(
                new Suite("dispatch", "the rows that dispatch delivers", SubmissionFailure.Part.MAIN),
                new Suite("combine", "the rows that combine delivers", SubmissionFailure.Part.DERIVED),
                new Suite("pressure", "rings that are far too small, and uneven routing", null));
    }

    @Override
    public String describeShape(String shape) {
        return "the layer `" + shape + "`";
    }

    /** Every suite overfills its rings, so no points go to code that cannot wrap round or wait for credit. */
    @Override
    public List<Trial> suite(Assignment assignment, String suite, long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        Run run = suite.equals("dispatch") ? Run.DISPATCH : Run.BOTH;
        List<Trial> trials = new ArrayList<>();
        for (Sizes of : suite.equals("pressure") ? PRESSURE : USUAL) {
            for (Gate gate : of.gates) {
                int hidden = random.nextInt(3, 12), experts = of.ranks * of.localExperts;
                long own = random.nextLong(1L << 32);
                var input = new RingCase(of.ranks, of.tokens, hidden, of.topK, experts, of.slots, gate, run, own);
                trials.add(new RingTrial(input));
            }
        }
        return trials;
    }

    @Override
    public List<Trial> probes(Assignment assignment, String shape, long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        return Stream.of(Run.BOTH, Run.TIMED)
                .<Trial>map(
                        run -> new RingTrial(RingCase.of(shape, assignment.ranks(), run, random.nextLong(1L << 32))))
                .toList();
    }

    @Override
    public Trial timed(Assignment assignment, String shape, long seed) {
        return new RingTrial(RingCase.of(shape, assignment.ranks(), Run.TIMED, seed));
    }

    @Override
    public Trial replay(Assignment assignment, String token) {
        return new RingTrial(RingCase.parse(token));
    }

    /** Counted for two ranks, unless the shape names its own. */
    @Override
    public long harnessBytes(String shape) {
        RingCase input = RingCase.of(shape, 2, Run.TIMED, 0);
        return 4L * input.ranks() * input.tokens() * input.layer().slotFloats() * (2 + 2L * input.ranks());
    }

    @Override
    public Work work(String shape) {
        return new Work(RingCase.of(shape, 2, Run.TIMED, 0).tokens() / 1e3, "thousand tokens/s a rank");
    }

    @Override
    public String rate(String shape, double seconds) {
        return String.format(Locale.ROOT, "%.2f ms for dispatch and combine", seconds * 1e3);
    }
}
