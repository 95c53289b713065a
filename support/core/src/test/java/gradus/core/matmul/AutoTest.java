package gradus.core.matmul;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import gradus.core.Rung;
import gradus.core.Settings;
import gradus.core.Tier;
import gradus.core.UnavailableException;
import gradus.core.Variant.Role;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;

class AutoTest {

    private record Declared(
            String name, Tier tier, Role role, Accuracy accuracy, double seconds, Supplier<Optional<String>> problem)
            implements MatmulVariant {

        @Override
        public Rung rung() {
            return new Rung(name, tier, 0, "");
        }

        @Override
        public Optional<String> obstacle(Settings settings) {
            return problem.get();
        }

        @Override
        public OptionalDouble estimateSeconds(Shape shape, Settings settings) {
            return OptionalDouble.of(seconds);
        }

        @Override
        public MatmulJob prepare(Shape shape, Settings settings) {
            throw new AssertionError("choosing must not prepare anything");
        }
    }

    @Test
    void picksTheCheapestOfOursThatRunsHereAndIsAccurate() {
        assertThat(pick(
                        rung("slow", Tier.SEQUENTIAL, 9, Optional::empty),
                        rung("fast", Tier.MULTICORE, 5, Optional::empty),
                        new Declared(
                                "loose", Tier.MULTICORE, Role.RUNG, Accuracy.ofRecursion(4, 2), 3, Optional::empty),
                        rung("absent", Tier.GPU, 2, () -> Optional.of("no driver")),
                        new Declared("theirs", Tier.MULTICORE, Role.YARDSTICK, Accuracy.PER_CELL, 1, Optional::empty)))
                .isEqualTo("fast");
    }

    @Test
    void aTinyProductNeverStartsTheGpuDriver() {
        MatmulVariant gpu = rung("gpu", Tier.GPU, 1e-4, () -> {
            throw new AssertionError("asked the driver");
        });
        assertThat(pick(rung("cpu", Tier.VECTOR, 1e-6, Optional::empty), gpu)).isEqualTo("cpu");
    }

    @Test
    void aSingleProductStartsAGpuOnlyIfThatEndsItSooner() {
        MatmulVariant untouched = rung("gpu", Tier.GPU, 1e-3, () -> {
            throw new AssertionError("asked the driver");
        });
        MatmulVariant gpu = rung("gpu", Tier.GPU, 1e-3, Optional::empty);
        assertThat(pickOnce(rung("cpu", Tier.VECTOR, 0.2, Optional::empty), untouched))
                .isEqualTo("cpu");
        assertThat(pickOnce(rung("cpu", Tier.VECTOR, 20, Optional::empty), gpu)).isEqualTo("gpu");
        assertThat(pick(rung("cpu", Tier.VECTOR, 0.2, Optional::empty), gpu)).isEqualTo("gpu");
    }

    @Test
    void saysSoWhenThereIsNoRung() {
        assertThatThrownBy(AutoTest::pick).isInstanceOf(UnavailableException.class);
    }

    private static MatmulVariant rung(String name, Tier tier, double seconds, Supplier<Optional<String>> problem) {
        return new Declared(name, tier, Role.RUNG, Accuracy.PER_CELL, seconds, problem);
    }

    private static String pickOnce(MatmulVariant... ladder) {
        Shape shape = Shape.square(8);
        Settings settings = Settings.defaults();
        return Auto.cheapest(List.of(ladder), shape, settings, rung -> rung.startSeconds(shape, settings))
                .name();
    }

    private static String pick(MatmulVariant... ladder) {
        return Auto.cheapest(List.of(ladder), Shape.square(8), Settings.defaults(), _ -> 0)
                .name();
    }
}
