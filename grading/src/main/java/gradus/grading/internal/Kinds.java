package gradus.grading.internal;

import gradus.grading.internal.matmul.JavaMatmul;
import java.util.List;

/** The interfaces that an assignment can name. */
final class Kinds {
    static final List<Kind> ALL = List.of(new JavaMatmul());

    private Kinds() {}
}
