package gradus.grading.engine;

import gradus.grading.assignment.GradedProblem;
import gradus.grading.assignment.JavaLanguage;
import gradus.grading.assignment.Language;
import gradus.grading.call.RankedMethod;
import gradus.grading.cuda.CudaLanguage;
import gradus.grading.gpus.GpusLanguage;
import gradus.grading.matmul.JavaChild;
import gradus.grading.matmul.MatmulProblem;
import gradus.grading.mpj.MpjLanguage;
import gradus.grading.ring.RingChild;
import gradus.grading.ring.RingProblem;
import java.util.List;

/** What an assignment's {@code interface} can name: each is a problem, in a language. */
final class StudentInterfaces {
    /** @param checks the kinds of rubric item that it has, beside those that every interface has */
    record Entry(String name, GradedProblem problem, Language language, List<String> checks) {}

    static final List<Entry> ALL = List.of(
            new Entry(
                    "java-matmul",
                    new MatmulProblem(false, "threads"),
                    new JavaLanguage(JavaChild.class, "multiply", List.of()),
                    List.of("races", "parallelism", "lock-free")),
            new Entry("cuda-matmul", new MatmulProblem(true, "threads"), CudaLanguage.ofMatmul(), List.of("counts")),
            new Entry(
                    "mpi-matmul",
                    new MatmulProblem(false, "ranks"),
                    new JavaLanguage(RankedMethod.class, "multiply", RankedMethod.PROVIDED),
                    List.of("messages")),
            new Entry(
                    "mpj-matmul",
                    new MatmulProblem(false, "ranks"),
                    MpjLanguage.ofThisMachine(),
                    List.of("sharing", "calls")),
            new Entry("gpus-matmul", new MatmulProblem(false, "GPUs"), new GpusLanguage(), List.of("sharing")),
            new Entry(
                    "ring-ep",
                    new RingProblem(),
                    new JavaLanguage(RingChild.class, "<init>", RingChild.PROVIDED),
                    List.of()));

    private StudentInterfaces() {}
}
