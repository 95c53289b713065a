package gradus.grading.internal.matmul;

import gradus.grading.internal.SubmissionFailure;
import gradus.grading.internal.SubmissionFailure.Cause;
import gradus.grading.internal.Trial;
import gradus.grading.internal.sandbox.Child;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/** One product. */
record MatmulTrial(Input input, boolean resident) implements Trial {

    @Override
    public String name() {
        return input.name();
    }

    @Override
    public double run(Child child) {
        Attempt attempt = Attempt.of(input, resident, child);
        attempt.fault().ifPresent(fault -> {
            throw new SubmissionFailure(Cause.WRONG, Character.toUpperCase(fault.charAt(0)) + fault.substring(1) + ".");
        });
        return attempt.seconds();
    }

    @Override
    public Explanation explain(SubmissionFailure failure, Supplier<Child> child) {
        return new Explanation(Optional.empty(), List.of(), input.token());
    }
}
