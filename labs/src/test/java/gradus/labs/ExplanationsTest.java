package gradus.labs;

import static org.assertj.core.api.Assertions.assertThat;

import gradus.epcomm.fabric.FabricTrial;
import gradus.epcomm.fabric.Wiring;
import gradus.harness.results.Estimate;
import gradus.labs.AtomicMin.Mistakes;
import gradus.labs.AtomicMin.Way;
import gradus.labs.HeadOfLine.Delay;
import gradus.labs.HeadOfLine.Policy;
import gradus.labs.JitWarmup.Stage;
import gradus.labs.Picture.Lane;
import gradus.labs.Picture.Span;
import gradus.labs.Quantize.Format;
import gradus.labs.Quantize.Trip;
import gradus.labs.Schedule.Runs;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToIntFunction;
import java.util.stream.IntStream;
import org.assertj.core.api.AbstractStringAssert;
import org.junit.jupiter.api.Test;

/** Made-up measurements, with and without each effect: a lab must claim what its figures show, and nothing more. */
class ExplanationsTest {
    private static final LabThreads TWO_CORES = new LabThreads(2, 2);
    private static final LabThreads ONE_CORE = new LabThreads(2, 1);

    @Test
    void aDifferenceMustBeBothLargeAndOutsideTheNoise() {
        assertThat(about(2).isClearlyAbove(about(1))).isTrue();
        assertThat(about(1.1).isClearlyAbove(about(1))).isFalse();
        assertThat(new Estimate(2, 0.9, 3).isClearlyAbove(about(1))).isFalse();
    }

    @Test
    void atomicMinNamesOnlyTheMistakesThatItSaw() {
        shown(atomicMin(TWO_CORES, 7, 1200, 0, 400))
                .contains(
                        "7 answers were torn", "1,200 were lost", "40.0 times as fast as the lock", "Neither the lock");
        shown(atomicMin(TWO_CORES, 0, 5, 0, 100))
                .contains("0 answers were torn", "not clearly faster")
                .doesNotContain("once a tile");
        shown(atomicMin(TWO_CORES, 0, 0, 0, 400)).contains("forced an order", "proves nothing");
        shown(atomicMin(ONE_CORE, 0, 0, 0, 400))
                .contains("gave 2 at index 0. That cell holds 5")
                .doesNotContain("were torn");
        shown(atomicMin(TWO_CORES, 1, 0, 3, 400)).contains("3 wrong answers").doesNotContain("Neither");
    }

    private static Explanation atomicMin(LabThreads threads, int torn, int lost, int lostWithCas, double local) {
        List<Mistakes> mistakes =
                List.of(new Mistakes(Way.RACY, torn, lost, ""), new Mistakes(Way.CAS, 0, lostWithCas, ""));
        return new AtomicMin()
                .explain(new AtomicMin.Measured(
                        threads,
                        AtomicMin.tear(),
                        10_000,
                        mistakes,
                        rates(Way.RIGHT, 10, 300, 900),
                        rates(Way.RIGHT, 10, 100, local)));
    }

    @Test
    void counterStrideFindsTheLineAndNeverLendsUsTheNetworkCardsCliff() {
        Map<Integer, Estimate> lineOf64 = rates(CounterStride.STRIDES, 10, 10, 10, 50, 50, 50, 50, 50, 50);
        Map<Integer, Estimate> lineOf128 = rates(CounterStride.STRIDES, 10, 10, 10, 20, 50, 50, 5, 5, 5);
        Map<Integer, Estimate> flat = rates(CounterStride.STRIDES, 48, 50, 50, 50, 50, 50, 50, 50, 50);
        shown(strides(TWO_CORES, lineOf64, null))
                .contains("5.0 is false sharing", "From 64 B on", "no clear difference on this CPU")
                .doesNotContain("GPU");
        shown(strides(TWO_CORES, lineOf128, flat))
                .contains("From 128 B on", "10.0 times slower on this CPU", "GPU was not clearly faster");
        notShown(strides(TWO_CORES, flat, lineOf64))
                .contains("noise", "GPU was 5.0 times faster")
                .doesNotContain("false sharing");
        notShown(strides(ONE_CORE, lineOf64, null)).contains("one core").doesNotContain("false sharing");
        notShown(strides(new LabThreads(8, 2), flat, null)).contains("--threads 2");
    }

    private static Explanation strides(LabThreads threads, Map<Integer, Estimate> cpu, Map<Integer, Estimate> gpu) {
        return new CounterStride()
                .explain(new CounterStride.Measured(
                        threads, cpu, gpu == null ? null : new CounterStride.OnGpu("G", gpu), null));
    }

    @Test
    void aCacheCliffNeedsASlowSizeAndARecovery() {
        shown(cliff(0.5, 2, 4)).contains("4.3 times as long", "no such cliff");
        shown(cliff(0.5, 2, 2)).contains("also slower").doesNotContain("no such cliff");
        notShown(cliff(1.9, 2, 4)).contains("noise").doesNotContain("4096");
        notShown(cliff(0.5, 0.5, 4)).contains("outgrown").doesNotContain("4096");
    }

    private static Explanation cliff(double at1024, double at1048, double reorderedAt1024) {
        return new CacheCliff()
                .explain(new CacheCliff.Measured(
                        rates(CacheCliff.SIZES, 2, 2, 2, at1024, 2, 2, at1048),
                        rates(List.of(1000, 1024), 4, reorderedAt1024)));
    }

    @Test
    void jitWarmupTellsAFinishedCompilerFromAnUnfinishedOrAbsentOne() {
        Stage first = new Stage(1, 0.05, 5e6, 0.05), slow = new Stage(64, 0.001, 1e6, 0.2);
        List<Stage> whole = List.of(first, slow, new Stage(256, 12e-6, 120, 0.21), new Stage(999, 10e-6, 120, 0.3));
        JitWarmup lab = new JitWarmup();
        shown(lab.explain(new JitWarmup.Measured(whole, null))).contains("factor of 5,000", "first 64 calls");
        notShown(lab.explain(new JitWarmup.Measured(List.of(first, slow), null)))
                .contains("had not finished");
        notShown(lab.explain(new JitWarmup.Measured(whole, "no -Xint."))).contains("no -Xint.");
    }

    @Test
    void workStealingReportsTheIdlingInItsOwnTimeline() {
        String own = WorkStealing.OWN;
        Runs fixed = runs(List.of(new Span(own, 0, 0.010)), List.of(new Span(own, 0, 0.002)));
        Runs stealing = runs(
                List.of(new Span(own, 0, 0.006)),
                List.of(new Span(own, 0, 0.003), new Span(WorkStealing.STOLEN, 0.003, 0.006)));
        WorkStealing lab = new WorkStealing();
        shown(lab.explain(new WorkStealing.Measured(TWO_CORES, fixed, stealing)))
                .contains("idle 40%", "filled 25%", "fell to 0%", "1.67 times");
        Runs busyButSlow = runs(
                List.of(new Span(own, 0, 0.010)),
                List.of(new Span(own, 0, 0.003), new Span(WorkStealing.STOLEN, 0.003, 0.010)));
        shown(lab.explain(new WorkStealing.Measured(TWO_CORES, fixed, busyButSlow)))
                .contains("fell to 0%", "not clearly faster");
        notShown(lab.explain(new WorkStealing.Measured(TWO_CORES, fixed, fixed)))
                .contains("noise");
        notShown(lab.explain(new WorkStealing.Measured(ONE_CORE, fixed, stealing)))
                .contains("one core");
    }

    @Test
    void aHotExpertIsBlamedOnlyForTimeThatWasLost() {
        String work = HotExpert.EXPERTS;
        List<Span> even = List.of(new Span(work, 0, 0.005));
        Runs quick = runs(even, even);
        Runs slow = runs(
                List.of(new Span(work, 0, 0.009)),
                List.of(new Span(work, 0, 0.001), new Span(HotExpert.MOVING, 0.001, 0.009)));
        shown(hotExpert(TWO_CORES, quick, slow))
                .contains("1.8 times the mean", "1.8 times as long", "44%", "1.04 times the mean", "1.8 times as fast");
        notShown(hotExpert(TWO_CORES, quick, quick)).contains("1.8 times the mean", "noise", "not clearly faster");
        notShown(hotExpert(ONE_CORE, quick, quick)).contains("one core").doesNotContain("waiting");
    }

    private static Explanation hotExpert(LabThreads threads, Runs uniform, Runs hot) {
        return new HotExpert()
                .explain(new HotExpert.Measured(
                        threads,
                        new HotExpert.Routed(List.of(50L, 50L), uniform),
                        new HotExpert.Routed(List.of(90L, 10L), hot),
                        new HotExpert.Routed(List.of(52L, 48L), uniform)));
    }

    @Test
    void headOfLineCreditsEachCureOnlyIfItHelped() {
        HeadOfLine lab = new HeadOfLine();
        List<Delay> helped = delays(1, 600, 300, 2), same = delays(1, 600, 600, 600);
        shown(lab.explain(new HeadOfLine.Measured(TWO_CORES, helped, helped)))
                .contains("waited 600 us, and 300.0 us", "2.0 us with credits", "not clearly slower");
        half(lab.explain(new HeadOfLine.Measured(TWO_CORES, delays(3, 600, 3, 3), same)))
                .contains("paid with 3.0 times", "did not show. Beside the slow peer");
        half(lab.explain(new HeadOfLine.Measured(TWO_CORES, same, helped))).contains("did not show. Behind the large");
        notShown(lab.explain(new HeadOfLine.Measured(ONE_CORE, same, same))).contains("one core");
    }

    private static List<Delay> delays(double slicedMillis, double whole, double sliced, double onCredit) {
        return List.of(
                new Delay(Policy.WHOLE, about(whole), about(1)),
                new Delay(Policy.SLICED, about(sliced), about(slicedMillis)),
                new Delay(Policy.CREDITS, about(onCredit), about(slicedMillis)));
    }

    @Test
    void signalOrderNeedsStaleReadsInTheUnsafeWiringAlone() {
        shown(signalOrder(wiring -> wiring.equals(SignalOrder.UNSAFE) ? 30 : 0))
                .contains("In this simulation 30 of 1,000", "2.0 times the ticks");
        notShown(signalOrder(_ -> 0)).contains("--seed");
        notShown(signalOrder(_ -> 1)).contains("fault in Gradus").doesNotContain("cures");
    }

    private static Explanation signalOrder(ToIntFunction<Wiring> stale) {
        List<FabricTrial> trials = Wiring.all().stream()
                .map(wiring -> new FabricTrial(wiring, 1000, stale.applyAsInt(wiring), 0, wiring.fenced() ? 20 : 10))
                .toList();
        return new SignalOrder().explain(new SignalOrder.Measured(trials, 0, List.of(), List.of()));
    }

    @Test
    void quantizeBlamesTheOutlierOnlyWhereItDidHarm() {
        Quantize lab = new Quantize();
        List<Trip> plain = trips(10, 0.2, 0.4, 3, 3);
        shown(lab.explain(new Quantize.Measured(List.of(), plain, trips(11, 0.2, 0.4, 4, 25))))
                .contains("15 times the error", "confines the harm", "11.00 bits");
        shown(lab.explain(new Quantize.Measured(List.of(), plain, plain)))
                .contains("about as well")
                .doesNotContain("pays in size");
        notShown(lab.explain(new Quantize.Measured(List.of(), trips(10, 0.2, 0.2, 0.2, 0.2), plain)));
    }

    private static List<Trip> trips(double bits, double... errors) {
        return IntStream.range(0, errors.length)
                .mapToObj(i -> new Trip(List.of(Format.values()).get(i), bits, errors[i], List.of()))
                .toList();
    }

    @Test
    void gpuMemoryJudgesItsTwoEffectsApart() {
        GpuMemory lab = new GpuMemory();
        List<Integer> strides = List.of(1, 32, 33);
        Map<Integer, Estimate> dip = rates(strides, 3200, 100, 3200), flat = rates(strides, 100, 100, 100);
        shown(lab.explain(new GpuMemory.Measured("G", dip, dip))).contains("32.0 times as long", "100 at 32");
        half(lab.explain(new GpuMemory.Measured("G", dip, flat))).contains("did not show. Shared");
        half(lab.explain(new GpuMemory.Measured("G", flat, dip))).contains("did not show. Global");
        notShown(lab.explain(new GpuMemory.Measured("G", flat, flat))).doesNotContain("banks");
    }

    @Test
    void amdahlSetsTheLawBesideTheSpeedupThatWasMeasured() {
        Map<Integer, Runs> runs = new LinkedHashMap<>();
        for (int percent : Amdahl.SERIAL_PERCENTS) {
            runs.put(percent, runs(List.of(new Span("work", 0, 0.6 + 0.004 * percent)), List.of()));
        }

        shown(new Amdahl().explain(new Amdahl.Measured(TWO_CORES, runs)))
                .contains("was 1.67", "it was 1.25", "1.43, where the law gives 1.60");
        notShown(new Amdahl().explain(new Amdahl.Measured(ONE_CORE, runs))).contains("one core", "the law gives 1.00");
    }

    @Test
    void aDifferenceThatThePictureShowsIsNeverDenied() {
        Explanation unsure = Explanation.compare("Seen.", new Estimate(123, 90, 140), new Estimate(93, 80, 110));

        assertThat(unsure.shown()).isFalse();
        assertThat(String.join(" ", unsure.paragraphs()))
                .contains("factor of 1.32 points the expected way", "90.0 to 140.0 overlaps 80.0 to 110.0")
                .doesNotContain("did not show");
        assertThat(String.join(
                        " ", Explanation.compare("Seen.", about(1.22), about(1)).paragraphs()))
                .contains("factor of 1.22 points the expected way", "only from 1.25 on")
                .doesNotContain("did not show");
    }

    @Test
    void everyLabExplainsItsConceptOnAnyMachine() {
        assertThat(Lab.all()).extracting(Lab::card).allSatisfy(card -> {
            assertThat(card.concept()).hasSize(2);
            assertThat(card.topic()).hasSizeLessThanOrEqualTo(38);
        });
        assertThat(Lab.all()).extracting(lab -> lab.card().level()).isSorted();
        assertThat(Map.of(
                        "counter-stride", "its users found",
                        "cache-cliff", "4096 bytes",
                        "head-of-line", "pass the slow peer by",
                        "gpu-memory", "32 banks"))
                .allSatisfy((name, words) -> assertThat(
                                String.join(" ", Lab.named(name).card().concept()))
                        .contains(words));
    }

    /** One of a lab's two effects showed. */
    private static AbstractStringAssert<?> half(Explanation explanation) {
        assertThat(explanation.shown()).as("%s", explanation).isTrue();
        return assertThat(String.join(" ", explanation.paragraphs())).containsOnlyOnce("did not show");
    }

    private static AbstractStringAssert<?> shown(Explanation explanation) {
        assertThat(explanation.shown()).as("%s", explanation).isTrue();
        return assertThat(String.join(" ", explanation.paragraphs())).doesNotContain("did not show");
    }

    private static AbstractStringAssert<?> notShown(Explanation explanation) {
        assertThat(explanation.shown()).as("%s", explanation).isFalse();
        return assertThat(String.join(" ", explanation.paragraphs())).startsWith("The effect did not show.");
    }

    private static Estimate about(double value) {
        return new Estimate(value, 0.99 * value, 1.01 * value);
    }

    private static <C> Map<C, Estimate> rates(List<C> cases, double... values) {
        Map<C, Estimate> rates = new LinkedHashMap<>();
        cases.forEach(one -> rates.put(one, about(values[rates.size()])));
        return rates;
    }

    private static Runs runs(List<Span> first, List<Span> second) {
        return Runs.of(List.of(new Schedule(List.of(new Lane("0", first), new Lane("1", second)))));
    }
}
