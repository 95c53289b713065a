package gradus.grading.matmul;

import gradus.grading.assignment.Trial;
import gradus.grading.call.Call;
import gradus.grading.sandbox.Child;
import gradus.grading.sandbox.SubmissionFailure;
import gradus.grading.sandbox.SubmissionFailure.Cause;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One product. */
final class MatmulTrial implements Trial {
    private final MatmulCase input;
    private final boolean resident;

    /** Kept because a race may never show again. */
    private @Nullable Attempt wrong;

    private @Nullable Call repeated;

    MatmulTrial(MatmulCase input, boolean resident) {
        this.input = input;
        this.resident = resident;
    }

    @Override
    public String name() {
        return input.name();
    }

    @Override
    public double run(Child child) {
        Attempt attempt = Attempt.of(input, resident, child);
        attempt.fault().ifPresent(fault -> {
            wrong = attempt;
            SubmissionFailure.Part part = fault.part() != Attempt.Part.MINIMA
                    ? SubmissionFailure.Part.MAIN
                    : attempt.hasTheSmallest() ? SubmissionFailure.Part.DETAIL : SubmissionFailure.Part.DERIVED;
            throw new SubmissionFailure(Cause.WRONG, part, fault.sentence(), List.of());
        });
        return attempt.reply().seconds();
    }

    @Override
    public double repeatBaseline(Child baseline) {
        if (repeated == null) {
            repeated = input.call(resident);
        }
        return repeated.time(baseline);
    }

    @Override
    public Explanation explain(SubmissionFailure failure, Supplier<Child> child) {
        Investigation investigation = new Investigation(resident, child);
        return wrong == null ? investigation.ofCrash(input, failure) : investigation.ofWrong(wrong);
    }
}
