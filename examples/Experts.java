import gradus.core.ep.Batch;
import gradus.core.ep.Ep;
import gradus.core.ep.EpOptions;
import gradus.core.ep.Expert;
import gradus.core.ep.Routing;
import gradus.core.ep.Rows;
import java.util.Arrays;
import java.util.List;

/** A whole mixture-of-experts layer in one call. docs/reference/library.md says how to run it. */
public final class Experts {
    public static void main(String[] args) {
        // Two ranks with two tokens of one channel each. A token names two of the four experts, and weights them.
        List<Rows> tokens = List.of(Rows.of(1, 4, 8), Rows.of(1, 16, 20));
        List<Routing> routings = List.of(
                Routing.of(2, new int[] {0, 1, 1, 2}, new float[] {.5f, .5f, .25f, .75f}),
                Routing.of(2, new int[] {2, 0, 3, 2}, new float[] {.5f, .25f, .75f, .25f}));

        EpOptions options = EpOptions.defaults().withExpert(new Expert.Scale());
        List<Rows> out = Ep.run("threads", new Batch(4, tokens, routings), options);

        out.forEach(rows -> System.out.println(Arrays.toString(rows.toFloats())));
    }
}
