package gradus.grading.engine;

import static gradus.grading.engine.Scoring.format;

import gradus.grading.assignment.ParallelProblem;
import gradus.grading.assignment.RubricItem;
import gradus.grading.assignment.Trial;
import gradus.grading.engine.Grade.Item;
import gradus.grading.engine.Grade.Observation;
import gradus.grading.sandbox.Child;
import gradus.grading.sandbox.SubmissionFailure;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/** The items that count what ranks or GPUs do in one call: the checks "messages", "sharing" and "calls". */
record RankItems(SubmissionProcess submission) {
    Item messages(RubricItem.Messages item) {
        Trial trial = problem().onWorkers(item.shape(), item.ranks());
        try {
            runMainPart(trial, submission.child());
        } catch (SubmissionFailure failure) {
            return Item.failed(item, trial, failure);
        }
        return MessageItem.judge(item, submission.child());
    }

    Item sharing(RubricItem.Sharing item) {
        return afterCounting(item, item.shape(), item.ranks(), child -> {
            String[] reply = child.call(RubricItem.Sharing.SHARES).text().split(" ", 3);
            long done = Long.parseLong(reply[0]), longest = Long.parseLong(reply[1]);
            long needed = problem().operations(item.shape());
            // Work that is done twice is no share of the work.
            double ratio = (double) Math.min(done, needed) / Math.max(1, longest);
            String summary = format(
                    "It needs %,d multiplications, and %,d come one after another. That allows a speedup of %.2f.",
                    needed, longest, ratio);
            List<String> hints = new ArrayList<>(List.of(reply[2]));
            if (done > 1.5 * needed) {
                hints.add(format(
                        "Together they do %.1f times the work that is needed. Give each only its own rows.",
                        (double) done / needed));
            }
            return Scoring.score(item, Observation.ofRatio(ratio, summary, "unshared-work", hints), null);
        });
    }

    Item calls(RubricItem.Calls item) {
        return afterCounting(item, item.shape(), item.ranks(), child -> {
            String[] reply = child.call(RubricItem.Calls.TALLY, String.join(" ", item.calls()))
                    .text()
                    .split(" ", 4);
            long calls = Long.parseLong(reply[0]), elements = Long.parseLong(reply[1]), tags = Long.parseLong(reply[2]);
            String names = String.join(" or ", item.calls());
            if (calls == 0) {
                return Item.notYet(
                        item,
                        "On " + item.ranks() + " ranks, it never calls " + names + ".",
                        List.of(),
                        "missing-call");
            }
            List<String> lacks = new ArrayList<>();
            if (elements < item.leastElements()) {
                lacks.add(format(
                        "The item needs %,d elements. RUBRIC.md says how they are counted.", item.leastElements()));
            }
            if (tags < item.leastTags()) {
                lacks.add("The item needs " + item.leastTags() + " different tags. Give each kind of message its own.");
            }
            String summary = format(
                            "On %d ranks, its %d calls of %s carry %,d elements",
                            item.ranks(), calls, reply[3], elements)
                    + (item.leastTags() == 0 ? "." : ", with " + tags + (tags == 1 ? " tag." : " different tags."));
            return lacks.isEmpty()
                    ? Item.passed(item, summary)
                    : Item.notYet(
                            item, summary, lacks, elements < item.leastElements() ? "missing-call" : "too-few-tags");
        });
    }

    private Item afterCounting(RubricItem item, String shape, int ranks, Function<Child, Item> verdict) {
        Trial trial = problem().onWorkers(shape, ranks);
        try {
            Child child = submission.child();
            child.call(RubricItem.Sharing.COUNT);
            runMainPart(trial, child);
            return verdict.apply(child);
        } catch (SubmissionFailure failure) {
            submission.stop(); // It would go on counting.
            return Item.failed(item, trial, failure);
        }
    }

    /** Wrong minima do not keep the product's work and messages from being counted. */
    static void runMainPart(Trial trial, Child child) {
        try {
            trial.run(child);
        } catch (SubmissionFailure failure) {
            if (failure.part() == SubmissionFailure.Part.MAIN) {
                throw failure;
            }
        }
    }

    private ParallelProblem problem() {
        return (ParallelProblem) submission.assignment.problem();
    }
}
