package gradus.grading.engine;

import static gradus.grading.engine.Scoring.format;

import com.fasterxml.jackson.databind.json.JsonMapper;
import gradus.core.Words;
import gradus.gpu.KernelCounts;
import gradus.grading.assignment.Assignment;
import gradus.grading.assignment.CountedProblem;
import gradus.grading.assignment.GpuMeasure;
import gradus.grading.assignment.RubricItem;
import gradus.grading.assignment.Trial;
import gradus.grading.engine.Grade.Item;
import gradus.grading.engine.Grade.Observation;
import gradus.grading.sandbox.SubmissionFailure;
import java.math.BigDecimal;
import java.math.MathContext;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import org.apache.commons.io.function.Uncheck;

/** Compares a kernel's counts on the simulated GPU with a baseline's, for items with {@code check = "counts"}. */
record CountItems(SubmissionProcess submission, Map<String, KernelCounts> byShape) {
    /** The search's work depends a little on the input, which is new each time. Fewer digits keep that out of a grade. */
    private static final MathContext RATIO_DIGITS = new MathContext(3);

    Item judge(RubricItem.Counts item) {
        Assignment assignment = submission.assignment;
        Trial trial = assignment.problem().timed(assignment, item.shape(), Examination.newSeed());
        KernelCounts own;
        try {
            own = byShape.computeIfAbsent(item.shape(), _ -> count(trial));
        } catch (SubmissionFailure failure) {
            return Item.failed(item, trial, failure);
        }
        return Scoring.score(item, observe(item, own, (CountedProblem) assignment.problem()), null);
    }

    private KernelCounts count(Trial trial) {
        RankItems.runMainPart(trial, submission.child());
        Duration limit = submission.assignment.limits().whenSimulated().call();
        String json =
                submission.child().callWithin(limit, CountedProblem.COUNTS).text();
        return Uncheck.get(() -> new JsonMapper().readValue(json, KernelCounts.class));
    }

    private static Observation observe(RubricItem.Counts item, KernelCounts own, CountedProblem problem) {
        GpuMeasure measure = item.measure();
        long count = measure.of(own.counts()),
                ofBaseline = problem.countBaseline(item.baseline(), item.shape(), measure);
        if (measure == GpuMeasure.SHARED_PASSES && count == 0) {
            return Observation.ofRatio(0, "It does not use shared memory.", "no-shared-memory", List.of());
        }
        double ratio = new BigDecimal((double) ofBaseline / Math.max(1, count))
                .round(RATIO_DIGITS)
                .doubleValue();
        String summary = format(
                "On the simulated GPU it needs %,d %s, and %s is %,d. The ratio is %s.",
                count,
                measure.words,
                problem.describeCount(item.baseline()),
                ofBaseline,
                BigDecimal.valueOf(ratio).stripTrailingZeros().toPlainString());
        List<String> hints = new ArrayList<>(List.of(measure.hint));
        own.lines().stream()
                .max(Comparator.comparingLong(line -> measure.of(line.counts())))
                .ifPresent(line -> hints.add(format(
                        "%.0f%% of them come from %s:%d.",
                        100.0 * measure.of(line.counts()) / Math.max(1, count), line.file(), line.line())));
        return Observation.ofRatio(ratio, summary, "too-many-" + Words.of(measure), hints);
    }
}
