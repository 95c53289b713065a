package gradus.simulator;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import gradus.gpu.Dim3;
import gradus.gpu.Gpu;
import gradus.gpu.Kernel;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.util.List;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Every kernel of right.cu gives its result, and raises no alarm. */
class RightKernelsTest {
    private static final int N = 1024;
    private static final int THREADS = 128;
    private static final int[] FIBONACCI = {0, 1, 1, 2, 3, 5, 8, 13, 21};

    record Case(String name, Dim3 blocks, Dim3 threads, IntToDoubleFunction expected) {
        Case(String name, int blocks, IntToDoubleFunction expected) {
            this(name, Dim3.of(blocks), Dim3.of(THREADS), expected);
        }

        Case(String name, IntToDoubleFunction expected) {
            this(name, N / THREADS, expected);
        }

        @Override
        public String toString() {
            return name;
        }
    }

    Kernel kernel(Gpu gpu, String name) {
        return gpu.kernel("right.cu", name);
    }

    static List<Case> cases() {
        return List.of(
                new Case("transposes", new Dim3(2, 2, 1), new Dim3(16, 16, 1), i -> in(i % 32 * 32 + i / 32)),
                new Case(
                        "namesItsPlaceIn3d",
                        new Dim3(2, 4, 4),
                        new Dim3(8, 2, 2),
                        i -> i / 128 * 10000 + i / 16 % 8 * 100 + i % 16),
                new Case(
                        "reducesInAFunction",
                        i -> range(i - i % THREADS, THREADS).sum()),
                new Case("scansWarps", i -> range(i - i % 32, i % 32 + 1).sum()),
                new Case(
                        "sortsALocalArray",
                        i -> IntStream.range(0, 7)
                                .map(j -> in((i + 5 * j) % N))
                                .sorted()
                                .toArray()[3]),
                new Case(
                        "recursesAndCallsThroughPointers",
                        i -> (i % 2 == 0 ? 2 : -1) * FIBONACCI[i % 9] + 1000 * Math.max(0, i % 9 - 1)),
                new Case("appliesAStencil", i -> i == 0 || i == N - 1 ? 0 : in(i - 1) - 2 * in(i) + in(i + 1)),
                new Case(
                        "countsInPrivateBins",
                        i -> range(0, N).filter(x -> x + 8 == i).count()),
                new Case("racesOnPurpose", i -> i < 8 ? 16 : i == N - 1 ? 1 : 0),
                new Case("takesASpinLock", 2, i -> i == 0 ? 2 * THREADS : 0),
                new Case("letsTheLastBlockAddUp", 4, i -> i == 0 ? range(0, 512).sum() : i <= 512 ? in(i - 1) : 0),
                new Case("waitsForTheWholeGrid", 4, i -> i < 512 ? in(511 - i) : in(i - 512)),
                new Case(
                        "scansUpAndDownATree",
                        i -> range(i - i % THREADS, i % THREADS).sum()),
                new Case("updatesInPlace", i -> 17 + in(i) % 3),
                new Case("votesAndSwitches", RightKernelsTest::votesAndSwitches),
                new Case("callsMathFunctions", i -> mathFunctions(in(i) / 4.0)));
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("cases")
    void givesItsResult(Case test) {
        float[] expected = new float[N];
        IntStream.range(0, N).forEach(i -> expected[i] = (float) test.expected.applyAsDouble(i));

        assertThat(run(test)).containsExactly(expected, within(2e-5f));
    }

    @Test
    void printfFormatsAsCDoes() {
        PrintStream err = System.err;
        ByteArrayOutputStream printed = new ByteArrayOutputStream();
        System.setErr(new PrintStream(printed, true, UTF_8));
        try {
            assertThat(run(new Case("prints", _ -> 1))).containsOnly(1);
        } finally {
            System.setErr(err);
        }
        assertThat(printed.toString(UTF_8)).isEqualTo("""
                0|-2.67|ab |00ff|z|-1099511627776|1.234500e+03|1e-05|%
                1|-2.33|ab |00ff|z|-1099511627776|1.234500e+03|1e-05|%
                """);
    }

    private float[] run(Case test) {
        float[] in = new float[N];
        IntStream.range(0, N).forEach(i -> in[i] = in(i));
        Gpu gpu = Kernels.simulatedGpu();
        return Kernels.run(gpu, kernel(gpu, test.name).withSharedBytes(4 * THREADS), test.blocks, test.threads, in);
    }

    private static int in(int i) {
        return i % 17 - 8;
    }

    private static IntStream range(int first, int count) {
        return IntStream.range(first, first + count).map(RightKernelsTest::in);
    }

    private static double votesAndSwitches(int i) {
        int x = in(i), lowestBit = x == 0 ? 0 : Integer.numberOfTrailingZeros(x) + 1;
        int[] results = {
            x * x, x / 3, x % 3, Math.abs(x), Integer.bitCount(x), Integer.numberOfLeadingZeros(x), x >> 1, lowestBit
        };
        return results[i % 8]
                + 100.0 * range(i - i % 32, 32).filter(each -> each > 0).count()
                + 10000.0
                        * range(i - i % THREADS, THREADS)
                                .filter(each -> each == 0)
                                .count();
    }

    private static double mathFunctions(double x) {
        return Math.sin(x)
                + 2 * Math.exp(x)
                + 2 * Math.log(3 + x)
                + Math.pow(3 + x, 1.5)
                + Math.sqrt(Math.abs(x))
                + Math.tanh(x)
                + Math.floor(x)
                + Math.cos(1e6 * x)
                + Math.pow(3 + x, x)
                + 1 / (3 + x);
    }
}
