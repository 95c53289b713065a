package gradus.grading.mpi;

import gradus.course.Communicator;
import gradus.course.Ranks;
import gradus.course.World;
import gradus.grading.engine.Assignment;
import gradus.grading.engine.Workbench;
import gradus.grading.matmul.MatmulKind;
import gradus.grading.sandbox.Launch;
import java.util.List;

/**
 * Every rank calls this method of the entry class, with its own rows of A, B and C and no others:
 *
 * <pre>static int[] multiply(int m, int n, int k, float[] a, float[] b, float[] c, Communicator world)</pre>
 *
 * Rank 0 returns the minima of the whole C. A case runs on the assignment's ranks, unless it names a thread count of
 * its own, which is then the number of ranks.
 */
public final class MpiMatmul extends MatmulKind {
    static final List<Class<?>> PROVIDED = List.of(Communicator.class, World.class, Ranks.class);

    @Override
    public String name() {
        return "mpi-matmul";
    }

    @Override
    public Program build(Workbench bench) {
        Workbench.Classes classes = bench.compileJava(PROVIDED);
        Assignment assignment = bench.assignment();
        Launch launch = Launch.of(
                MpiChild.class,
                classes.folder().toString(),
                classes.entry(),
                String.valueOf(assignment.threads()),
                String.valueOf(assignment.ranks()));
        return new Program(launch, classes.uses());
    }
}
