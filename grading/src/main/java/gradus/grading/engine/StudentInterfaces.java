package gradus.grading.engine;

import gradus.grading.assignment.JavaLanguage;
import gradus.grading.assignment.Language;
import gradus.grading.assignment.StudentInterface;
import gradus.grading.call.RankedMethod;
import gradus.grading.cuda.CudaLanguage;
import gradus.grading.gpus.GpusLanguage;
import gradus.grading.matmul.JavaChild;
import gradus.grading.matmul.MatmulProblem;
import gradus.grading.mpj.MpjLanguage;
import gradus.grading.ring.RingChild;
import gradus.grading.ring.RingProblem;
import java.util.List;

/** The interfaces of the built-in workloads. */
final class StudentInterfaces {
    private static final Language ON_THREADS = new JavaLanguage(JavaChild.class, "multiply", List.of());
    private static final Language ON_RANKS = new JavaLanguage(RankedMethod.class, "multiply", RankedMethod.PROVIDED);
    private static final Language ON_RINGS = new JavaLanguage(RingChild.class, "<init>", RingChild.PROVIDED);

    static final List<StudentInterface> ALL = List.of(
            matmul("java-matmul", "threads", ON_THREADS, "races", "parallelism", "lock-free"),
            matmul("cuda-matmul", "threads", CudaLanguage.ofMatmul(), "counts"),
            matmul("mpi-matmul", "ranks", ON_RANKS, "messages"),
            matmul("mpj-matmul", "ranks", MpjLanguage.ofThisMachine(), "sharing", "calls"),
            matmul("gpus-matmul", "GPUs", new GpusLanguage(), "sharing"),
            new StudentInterface("ring-ep", new RingProblem(), ON_RINGS, List.of()));

    private StudentInterfaces() {}

    /** Only a kernel can do nothing while its data is moved, so only its data is resident. */
    private static StudentInterface matmul(String name, String workers, Language language, String... checks) {
        MatmulProblem problem = new MatmulProblem(language instanceof CudaLanguage, workers);
        return new StudentInterface(name, problem, language, List.of(checks));
    }
}
