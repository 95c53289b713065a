package gradus.cuda.tensor;

import static org.assertj.core.api.Assertions.assertThat;

import gradus.cuda.tensor.SplitModel.Outcome;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The argument of docs/learn/tensor-proof.md, step by step and then as a whole. It needs no GPU. */
class GuardTest {

    @Test
    void twoHalvesHoldAScaledFloatToTwoUnitsOrToTheirUnderflow() {
        SplittableRandom random = new SplittableRandom(1);
        double worstLoss = 0, worstLow = 0;
        for (int i = 0; i < 1_000_000; i++) {
            float x = Math.scalb(1 + random.nextInt(1 << 23) * 0x1p-23f, random.nextInt(-30, 15));
            float high = SplitModel.toHalf(x), low = SplitModel.toHalf(x - high);
            worstLoss = Math.max(worstLoss, Math.abs((double) x - high - low) / Math.max(0x1p-23 * x, 0x1p-25));
            worstLow = Math.max(worstLow, Math.abs(low) / (0x1p-11 * x));
        }
        assertThat(worstLoss).isBetween(0.99, 1.0);
        assertThat(worstLow).isBetween(0.99, 1.0);
    }

    @Test
    void theBudgetFitsTheLimitAtEveryDepth() {
        IntStream depths = IntStream.concat(IntStream.rangeClosed(1, 100_000), IntStream.of(Integer.MAX_VALUE));
        assertThat(depths.filter(k -> budget(k) > k + 16.0).boxed()).isEmpty();
    }

    private static double budget(int k) {
        double split = 8, truncation = Math.min(k + 4.0, 40), additions = Math.ceilDiv(k, 16) - 1;
        double secondOrder = 1 + Math.max(0, k - 64) / 4.0;
        return split + truncation + additions + secondOrder + Guard.forDepth(k).slack();
    }

    @ParameterizedTest
    @EnumSource
    void ordinaryInputStaysOnTheTensorCores(SplitModel model) {
        for (Input input : Inputs.ordinary()) {
            Outcome outcome = model.multiply(input.a(), input.b());
            assertThat(outcome.rootCause()).as("%s", input).isEmpty();
            assertThat(input.shareOfLimit(outcome.c())).as("%s", input).isLessThanOrEqualTo(1);
        }
    }

    @ParameterizedTest
    @EnumSource
    void whateverTheGuardKeepsIsWithinTheLimit(SplitModel model) {
        int kept = 0, rescued = 0;
        for (Input input : Inputs.borderline()) {
            Outcome outcome = model.multiply(input.a(), input.b());
            double share = input.shareOfLimit(outcome.c());
            assertThat(input.shareOfLimit(outcome.c(), outcome.failures().keySet()))
                    .as("%s", input)
                    .isLessThanOrEqualTo(1);
            if (outcome.rootCause().isEmpty()) {
                kept++;
            } else if (share > 1) {
                rescued++;
            }
        }
        assertThat(kept).as("inputs on the safe side of the edge").isGreaterThan(200);
        assertThat(rescued).as("inputs on the other side").isGreaterThan(200);
    }

    @ParameterizedTest
    @EnumSource
    void eachCauseStopsAWrongProduct(FailureCause cause) {
        for (Input input : Inputs.ruinous(cause)) {
            Outcome outcome = SplitModel.HOPPER_WGMMA.multiply(input.a(), input.b());
            assertThat(outcome.rootCause()).as("%s", input).contains(cause);
            assertThat(input.shareOfLimit(outcome.c()) <= 1).as("%s", input).isFalse();
        }
    }
}
