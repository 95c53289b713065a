package gradus.grading.engine;

import gradus.grading.assignment.GradedProblem;
import gradus.grading.assignment.JavaLanguage;
import gradus.grading.assignment.Language;
import gradus.grading.cuda.CudaLanguage;
import gradus.grading.matmul.JavaChild;
import gradus.grading.matmul.MatmulProblem;
import gradus.grading.mpi.MpiChild;
import gradus.grading.ring.RingChild;
import gradus.grading.ring.RingProblem;
import java.util.List;

/** What an assignment's {@code interface} can name: each is a problem, in a language. */
final class StudentInterfaces {
    record Entry(String name, GradedProblem problem, Language language) {}

    static final List<Entry> ALL = List.of(
            new Entry("java-matmul", new MatmulProblem(false), new JavaLanguage(JavaChild.class, List.of())),
            new Entry("cuda-matmul", new MatmulProblem(true), new CudaLanguage()),
            new Entry("mpi-matmul", new MatmulProblem(false), new JavaLanguage(MpiChild.class, MpiChild.PROVIDED)),
            new Entry("ring-ep", new RingProblem(), new JavaLanguage(RingChild.class, RingChild.PROVIDED)));

    private StudentInterfaces() {}
}
