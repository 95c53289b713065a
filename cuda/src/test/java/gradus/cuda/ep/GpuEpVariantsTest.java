package gradus.cuda.ep;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;
import static org.junit.jupiter.params.provider.Arguments.argumentSet;

import gradus.core.BadInputException;
import gradus.core.GpuFeature;
import gradus.core.Settings;
import gradus.core.ep.Batch;
import gradus.core.ep.Bf16;
import gradus.core.ep.Ep;
import gradus.core.ep.EpJob;
import gradus.core.ep.EpOptions;
import gradus.core.ep.EpOptions.Mode;
import gradus.core.ep.EpShape;
import gradus.core.ep.EpVariant;
import gradus.core.ep.Expert;
import gradus.core.ep.LogFmt;
import gradus.core.ep.Routing;
import gradus.core.ep.RowFormat;
import gradus.core.ep.RowKernels;
import gradus.core.ep.Rows;
import gradus.core.ep.inputs.Router;
import gradus.core.ep.inputs.SeededBatch;
import gradus.cuda.matmul.Gpus;
import gradus.gpu.Gpu;
import gradus.harness.ep.EpCases;
import gradus.harness.ep.EpConformance;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("gpu")
class GpuEpVariantsTest {
    private static final Settings ALL = Settings.defaults();
    private static final EpOptions NORMAL = EpOptions.defaults().withExpert(new Expert.Scale());
    private static final EpOptions LOW = EpOptions.defaults().withMode(Mode.LOW_LATENCY);

    @BeforeEach
    void needsAGpu() {
        Gpus.first();
    }

    static List<Arguments> rungs() {
        Settings oldest = ALL.without(GpuFeature.BULK_COPY).without(GpuFeature.NATIVE_CASTS);
        return List.of(
                argumentSet("cuda-simple", new CudaSimpleEp(), ALL),
                argumentSet("cuda", new CudaEp(), ALL),
                argumentSet("cuda on one multiprocessor", new CudaEp(), ALL.withMultiprocessors(1)),
                argumentSet("cuda as on Turing", new CudaEp(), oldest),
                argumentSet(
                        "cuda as on three of Turing's multiprocessors", new CudaEp(), oldest.withMultiprocessors(3)));
    }

    @ParameterizedTest
    @MethodSource("rungs")
    void conforms(EpVariant variant, Settings settings) {
        EpConformance.assertPasses(variant, settings);
    }

    /** Each passes one limit of a kernel: a warp of slots, the buckets in shared memory, a piece, a warp of words. */
    @ParameterizedTest
    @MethodSource("rungs")
    void takesShapesBeyondAWarpAndABlock(EpVariant variant, Settings settings) {
        List<Batch> batches = List.of(
                EpCases.ragged(4, 80, 9, 70, 41, 1),
                EpCases.ragged(3, 4500, 40, 9, 5, 2),
                EpCases.ragged(2, 4, 5, 9001, 3, 3),
                EpCases.ragged(5, 10, 700, 20, 3, 4));
        EpOptions network = NORMAL.withExpert(new Expert.Ffn(37, 1));
        for (Batch batch : batches) {
            for (EpOptions options :
                    List.of(NORMAL, network, LOW.withFormat(RowFormat.FP8_UE8M0), LOW.withLogFmt(true))) {
                EpConformance.check(variant, batch, options, settings);
            }
        }
    }

    /**
     * Widths on both sides of a chunk, a step and a panel; experts with no rows, a few, and several tiles; and more
     * tasks than blocks. The three settings choose wgmma where there is one, mma.sync, and the FP32 cores.
     */
    @ParameterizedTest
    @CsvSource({"1, 1", "7, 9", "64, 128", "65, 129", "257, 63", "520, 264", "1100, 40"})
    void everySwigluKernelTakesAnyWidth(int hidden, int inner) {
        Batch batch =
                new SeededBatch(2, hidden > 1000 ? 60 : 8, 150, hidden, 2, Router.HOT, inner).load(Arena.ofAuto());
        Expert swiglu = new Expert.Swiglu(inner, 1);
        for (Settings settings :
                List.of(ALL, ALL.without(GpuFeature.BULK_COPY), ALL.without(GpuFeature.NATIVE_CASTS))) {
            EpConformance.check(new CudaEp(), batch, NORMAL.withExpert(swiglu), settings);
            EpConformance.check(new CudaEp(), batch, LOW.withExpert(swiglu).withFormat(RowFormat.FP8), settings);
        }
    }

    /** The oracle can afford only a sample at this size. So every token is held against the plain kernel's. */
    @Test
    void swigluKernelsAgreeOnEveryTokenAtAModelsWidths() {
        Batch batch = new SeededBatch(4, 16, 700, 2048, 4, Router.ZIPF, 1).load(Arena.ofAuto());
        EpOptions options = NORMAL.withExpert(new Expert.Swiglu(768, 1));
        EpConformance.check(new CudaEp(), batch, options, ALL);
        List<Rows> plain = run(batch, options, ALL.without(GpuFeature.NATIVE_CASTS));
        for (Settings settings : List.of(ALL, ALL.without(GpuFeature.BULK_COPY))) {
            List<Rows> out = run(batch, options, settings);
            for (int rank = 0; rank < batch.ranks(); rank++) {
                for (int token = 0; token < out.get(rank).count(); token++) {
                    float[] got = out.get(rank).slice(token, 1).toFloats(),
                            right = plain.get(rank).slice(token, 1).toFloats();
                    double difference = 0, size = 0;
                    for (int i = 0; i < got.length; i++) {
                        difference += Math.pow(got[i] - right[i], 2);
                        size += Math.pow(right[i], 2);
                    }
                    assertThat(Math.sqrt(difference / size)).isLessThan(0x1p-8);
                }
            }
        }
    }

    @ParameterizedTest
    @MethodSource("rungs")
    void castsEveryBf16ValueToEveryFp8Form(EpVariant variant, Settings settings) {
        // Neighbouring codes test the ties, and scattered ones the values that are subnormal beside their group's
        // largest.
        float[] values = new float[2 << 16];
        for (int code = 0; code < 1 << 16; code++) {
            values[code] = Bf16.decode((short) code);
            values[(1 << 16) + code] = Bf16.decode((short) (code * 23));
        }
        for (RowFormat format : RowFormat.values()) {
            EpConformance.check(variant, toOneExpert(Rows.of(1024, values), 0.7f), NORMAL.withFormat(format), settings);
        }
    }

    /** The suite's tolerance would also pass a combine that sent BF16. */
    @ParameterizedTest
    @ValueSource(ints = {100, 1100, 4608, 7168})
    void logFmtLosesWhatTheDefinitionLoses(int hidden) {
        SplittableRandom random = new SplittableRandom(hidden);
        Rows x = Rows.zeros(16, hidden), expected = Rows.zeros(16, hidden);
        LogFmt codec = new RowKernels().newLogFmt(hidden);
        MemorySegment message = Arena.ofAuto().allocate(LogFmt.maxBytes(hidden));
        for (int row = 0; row < x.count(); row++) {
            for (int channel = 0; channel < hidden; channel++) {
                // A value above 1 now and then leaves its block in BF16, and moves the blocks after it.
                x.set(row, channel, random.nextInt(2000) == 0 ? 3 : random.nextFloat(-0.9f, 0.9f));
            }
            codec.encode(x, row, message, 0);
            codec.decode(message, 0, expected, row);
        }
        for (String variant : List.of("cuda-simple", "cuda")) {
            Rows out = Ep.run(variant, toOneExpert(x, 1), LOW.withLogFmt(true)).getFirst();

            assertThat(shareThatDiffers(out, expected)).isLessThan(0.002);
            assertThat(shareThatDiffers(out, x)).isGreaterThan(0.2);
        }
    }

    @Test
    void theCopyPassesItsOwnCheckOnlyOnceItHasRun() {
        EpConformance.assertPasses(new CudaCopy(), ALL);

        Batch batch = EpCases.ragged(2, 4, 50, 300, 2, 1);
        try (EpJob job = new CudaCopy().prepare(batch.shape(Mode.NORMAL), NORMAL, ALL)) {
            job.load(batch, batch.allocateOutput(Arena.ofAuto()));
            assertThatThrownBy(job::fetch).hasMessageContaining("differs from its source");
        }
    }

    @Test
    void bulkCopiesAreUsedOnHopperUnlessWithheld() {
        assumeTrue(Gpus.first().capability().digits() == 90, "this GPU is not a Hopper");
        EpShape shape = new EpShape(2, 4, 7168, 2, 8, 16);
        Settings few = ALL.withMultiprocessors(8);
        try (EpJob with = new CudaEp().prepare(shape, NORMAL, few);
                EpJob without = new CudaEp().prepare(shape, NORMAL, few.without(GpuFeature.BULK_COPY))) {
            assertThat(with.detail().orElseThrow()).contains("bulk");
            assertThat(without.detail().orElseThrow()).doesNotContain("bulk");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"cuda-simple", "cuda", "cuda-copy"})
    void refusesALayerThatDoesNotFit(String name) {
        EpShape huge = new EpShape(64, 256, 1 << 20, 8, 4096, 32768);

        assertThatThrownBy(() -> Ep.variant(name).prepare(huge, NORMAL, ALL))
                .isInstanceOf(BadInputException.class)
                .hasMessageMatching(".* needs [\\d,]+ bytes .* GPU 0 has [\\d,]+ bytes .*");
    }

    @Test
    void refusesMoreMultiprocessorsThanThereAre() {
        Gpu gpu = Gpus.first();
        Settings settings = ALL.withMultiprocessors(gpu.multiprocessors() + 1);

        assertThatThrownBy(() -> new CudaEp().prepare(new EpShape(1, 1, 1, 1, 1, 1), NORMAL, settings))
                .isInstanceOf(BadInputException.class)
                .hasMessageContaining("has " + gpu.multiprocessors() + " multiprocessors");
    }

    private static List<Rows> run(Batch batch, EpOptions options, Settings settings) {
        List<Rows> out = batch.allocateOutput(Arena.ofAuto());
        try (EpJob job = new CudaEp().prepare(batch.shape(options.mode()), options, settings)) {
            job.run(batch, out);
        }
        return out;
    }

    private static Batch toOneExpert(Rows x, float weight) {
        float[] weights = new float[x.count()];
        Arrays.fill(weights, weight);
        return new Batch(1, List.of(x), List.of(Routing.of(1, new int[x.count()], weights)));
    }

    private static double shareThatDiffers(Rows some, Rows others) {
        float[] a = some.toFloats(), b = others.toFloats();
        int differing = 0;
        for (int i = 0; i < a.length; i++) {
            differing += a[i] == b[i] ? 0 : 1;
        }
        return (double) differing / a.length;
    }
}
