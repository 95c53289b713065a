package gradus.simd.ep;

import gradus.core.Rung;
import gradus.core.Settings;
import gradus.core.Tier;
import gradus.core.ep.EpJob;
import gradus.core.ep.EpOptions;
import gradus.core.ep.EpShape;
import gradus.core.ep.layer.HostLayer;
import gradus.core.ep.layer.ResultSum;

/**
 * Touches each token once, a vector at a time. {@link PlannedLayer} works out beforehand where every token goes, so the
 * loops can run over tokens; {@link VectorRowKernels} and {@link VectorRowSum} do the casts and sums.
 *
 * <p>Removes: the arithmetic. A token is read and cast once, and a sum reads all its terms in one pass, in registers.
 *
 * <p>Next bottleneck: the memory traffic that one core can keep in flight.
 *
 * <p>{@code ./gradus bench ep --variants sequential,simd --dtype fp8}
 */
public final class SimdEp implements VectorEpVariant {

    @Override
    public Rung rung() {
        return new Rung("simd", Tier.VECTOR, 10, "touch each token once, a vector at a time");
    }

    @Override
    public long memoryBytes(EpShape shape, EpOptions options, Settings settings) {
        return HostLayer.memoryBytes(shape, options, 1);
    }

    @Override
    public EpJob prepare(EpShape shape, EpOptions options, Settings settings) {
        return new Job(shape, options);
    }

    private static final class Job extends PlannedLayer {
        private final ResultSum sum = newSum();

        Job(EpShape shape, EpOptions options) {
            super(shape, options);
        }

        @Override
        protected void scatter() {
            for (int source = 0; source < shape.ranks(); source++) {
                count(source);
            }
            reserve();
            for (int source = 0; source < shape.ranks(); source++) {
                place(source);
                for (int token = 0; token < tokens(source); token++) {
                    send(source, token);
                }
            }
        }

        @Override
        protected void gather() {
            for (int source = 0; source < shape.ranks(); source++) {
                for (int token = 0; token < tokens(source); token++) {
                    collect(source, token, sum);
                }
            }
        }
    }
}
