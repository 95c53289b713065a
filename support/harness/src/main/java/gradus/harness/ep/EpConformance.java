package gradus.harness.ep;

import gradus.core.Settings;
import gradus.core.ep.Batch;
import gradus.core.ep.EpJob;
import gradus.core.ep.EpOptions;
import gradus.core.ep.EpVariant;
import gradus.core.ep.SimulatedLayer;
import gradus.harness.ConformanceReport;
import gradus.harness.WrongResultException;
import java.lang.foreign.Arena;
import java.util.LinkedHashMap;
import java.util.Map;

/** The one suite that every ep variant must pass, in its module's tests and in {@code gradus verify}. */
public final class EpConformance {
    /** On the simulated GPU, only the cases up to this size run. Those over a fiftieth of it run once, not thrice. */
    private static final double SIMULATED_STEPS = 7e6;

    private EpConformance() {}

    /** Runs every case whose ranks the variant can run. Those with two hops are only for rungs with a network. */
    public static ConformanceReport run(EpVariant variant, Settings settings) {
        variant.requireAvailable(settings);
        Map<String, Runnable> cases = new LinkedHashMap<>();
        EpCases.all().stream()
                .filter(test -> variant.canPlace(test.batch().ranks(), test.options(), settings))
                .filter(test -> simulatedSteps(test.batch(), test.options(), settings) <= SIMULATED_STEPS)
                .forEach(test -> cases.put(test.name(), () -> check(variant, test.batch(), test.options(), settings)));
        return ConformanceReport.of(cases);
    }

    /** Throws an {@link AssertionError} that lists the failed cases, if there are any. */
    public static void assertPasses(EpVariant variant, Settings settings) {
        run(variant, settings).assertPassed();
    }

    /** One case of your own, by both routes of the life cycle. A wrong result is a {@link WrongResultException}. */
    public static void check(EpVariant variant, Batch batch, EpOptions options, Settings settings) {
        try (Arena arena = Arena.ofShared();
                EpJob job = variant.prepare(batch.shape(options.mode()), options, settings)) {
            EpRig rig = new EpRig(job, variant.role(), batch, options, arena);
            if (simulatedSteps(batch, options, settings) > SIMULATED_STEPS / 50) {
                rig.verify();
                return;
            }
            leaveStaleState(job, batch, arena);
            rig.verify();
            rig.runAgain();
        }
    }

    private static double simulatedSteps(Batch batch, EpOptions options, Settings settings) {
        return settings.simulated() ? SimulatedLayer.steps(batch.shape(options.mode()), options) : 0;
    }

    /**
     * Uses the job once from another thread, with the ranks' inputs swapped, so that anything kept from it would show.
     */
    private static void leaveStaleState(EpJob job, Batch batch, Arena arena) {
        Batch swapped = new Batch(
                batch.experts(), batch.tokens().reversed(), batch.routings().reversed(), batch.replicas());
        ConformanceReport.onAnotherThread(() -> job.run(swapped, swapped.allocateOutput(arena)));
    }
}
