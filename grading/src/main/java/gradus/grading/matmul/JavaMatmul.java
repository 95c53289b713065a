package gradus.grading.matmul;

import gradus.grading.engine.Workbench;
import gradus.grading.sandbox.Launch;
import java.util.List;

/**
 * The interface in plain Java. The entry class has this method, with or without its last parameter:
 *
 * <pre>static int[] multiply(int m, int n, int k, float[] a, float[] b, float[] c, int threads)</pre>
 *
 * It writes every cell of C, which arrives full of NaN, and returns the row-major indices of the smallest and the
 * second smallest cell. The second is -1 if C has one cell.
 */
public final class JavaMatmul extends MatmulKind {

    @Override
    public String name() {
        return "java-matmul";
    }

    @Override
    public Program build(Workbench bench) {
        Workbench.Classes classes = bench.compileJava(List.of());
        return new Program(Launch.of(JavaChild.class, classes.folder().toString(), classes.entry()), classes.uses());
    }
}
