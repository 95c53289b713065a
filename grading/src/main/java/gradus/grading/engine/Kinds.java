package gradus.grading.engine;

import gradus.grading.cuda.CudaMatmul;
import gradus.grading.matmul.JavaMatmul;
import gradus.grading.mpi.MpiMatmul;
import gradus.grading.ring.RingEp;
import java.util.List;

/** The interfaces that an assignment can name. */
final class Kinds {
    static final List<Kind> ALL = List.of(new JavaMatmul(), new CudaMatmul(), new MpiMatmul(), new RingEp());

    private Kinds() {}
}
