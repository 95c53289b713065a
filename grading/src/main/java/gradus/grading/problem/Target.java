package gradus.grading.problem;

import gradus.grading.assignment.Assignment;
import gradus.grading.assignment.JavaLanguage;
import gradus.grading.assignment.Language;
import gradus.grading.call.RankedMethod;
import gradus.grading.call.ThreadedMethod;
import gradus.grading.cuda.CudaLanguage;
import java.util.List;
import java.util.Optional;

/** What a problem file can be set for: the {@code interface} of its assignment. */
public enum Target {
    THREADS("threads"),
    CUDA(""),
    MPI("ranks");

    final String workers;

    Target(String workers) {
        this.workers = workers;
    }

    /** The kinds of rubric item that it has, beside those that every interface has. */
    public List<String> checks() {
        return switch (this) {
            case THREADS -> List.of("races", "parallelism", "lock-free");
            case CUDA -> List.of("counts");
            case MPI -> List.of("messages");
        };
    }

    /** Why this machine cannot run any submission to it. */
    public Optional<String> obstacle() {
        return language("").obstacle();
    }

    Language language(String method) {
        return switch (this) {
            case THREADS -> new JavaLanguage(ThreadedMethod.class, method, List.of());
            case CUDA -> CudaLanguage.ofMethod();
            case MPI -> new JavaLanguage(RankedMethod.class, method, RankedMethod.PROVIDED);
        };
    }

    /** Those of a case that names no number of its own. */
    int usualWorkers(Assignment assignment) {
        return switch (this) {
            case THREADS -> assignment.threads();
            case CUDA -> 1;
            case MPI -> assignment.ranks();
        };
    }
}
