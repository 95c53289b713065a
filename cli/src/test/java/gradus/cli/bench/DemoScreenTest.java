package gradus.cli.bench;

import static org.assertj.core.api.Assertions.assertThat;

import gradus.cli.Faulty;
import gradus.cli.terminal.Terminal;
import gradus.core.Variant;
import gradus.core.ep.Ep;
import gradus.core.ep.EpOptions;
import gradus.core.ep.inputs.Router;
import gradus.core.ep.inputs.SeededBatch;
import gradus.core.matmul.Matmul;
import gradus.core.matmul.Shape;
import gradus.harness.ep.bench.EpInput;
import gradus.harness.matmul.bench.SeededProduct;
import gradus.harness.results.Measurement;
import gradus.harness.results.Problem;
import gradus.harness.results.Result;
import gradus.harness.results.Status;
import gradus.harness.results.VariantFacts;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalDouble;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DemoScreenTest {

    /** With the worst that can happen to the notes: every figure is extrapolated, and the machine was busy. */
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void bothLaddersFitAProjectorWithTheReportsPathAndThePrompt(boolean gpu) {
        Problem layer = EpInput.of(new SeededBatch(8, 64, 128, 7168, 8, Router.UNIFORM, 1), EpOptions.defaults())
                .problem();
        List<Result> results = new ArrayList<>();
        DemoRungs.of(Matmul.variants(), gpu)
                .forEach(variant -> add(variant, new SeededProduct(Shape.square(1000)), gpu, results));
        DemoRungs.of(Ep.variants(), gpu).forEach(variant -> add(variant, layer, gpu, results));
        StringWriter text = new StringWriter();

        new DemoScreen(results, new Terminal(new PrintWriter(text, true), new PrintWriter(text, true), false)).print();

        assertThat(text.toString().strip().lines()).hasSizeLessThanOrEqualTo(21).allMatch(line -> line.length() <= 80);
        assertThat(text.toString())
                .containsSubsequence(
                        "naive",
                        "~200,000 GFLOP/s",
                        "~150,000x",
                        "Dispatch and combine",
                        "sequential",
                        "left out",
                        "Busy:",
                        "1.5 cores");
    }

    @Test
    void aRungThatWasTimedOnABusyMachineSaysSoAtOnce() {
        List<Result> results = new ArrayList<>();
        add(Matmul.variant("threads"), new SeededProduct(Shape.square(1000)), false, results);
        StringWriter text = new StringWriter();
        PrintWriter out = new PrintWriter(text, true);

        DemoScreen.printStep(results.getFirst(), new Terminal(out, out, false));

        assertThat(text.toString()).containsSubsequence("threads", "GFLOP/s", "kept the machine busy");
    }

    private static void add(Variant variant, Problem problem, boolean gpu, List<Result> results) {
        if ((gpu || !variant.rung().tier().onGpu()) && !(variant instanceof Faulty)) {
            Measurement measured = new Measurement(
                    List.of(1e-5), true, null, new Measurement.Remarks(null, null, null, null, null, null), null, null);
            results.add(new Result(
                    variant.workload(),
                    variant.name(),
                    VariantFacts.of(variant),
                    Status.OK,
                    null,
                    1,
                    null,
                    null,
                    problem,
                    variant.rung().idea(),
                    null,
                    measured.disturbedBy(OptionalDouble.of(1.5)),
                    new Result.Ratios(150_000.0, null, null, null, null)));
        }
    }
}
