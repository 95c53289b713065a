package gradus.grading.internal;

import gradus.grading.internal.cuda.CudaMatmul;
import gradus.grading.internal.matmul.JavaMatmul;
import gradus.grading.internal.mpi.MpiMatmul;
import gradus.grading.internal.ring.RingEp;
import java.util.List;

/** The interfaces that an assignment can name. */
final class Kinds {
    static final List<Kind> ALL = List.of(new JavaMatmul(), new CudaMatmul(), new MpiMatmul(), new RingEp());

    private Kinds() {}
}
