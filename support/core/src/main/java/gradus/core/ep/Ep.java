package gradus.core.ep;

import gradus.core.BadInputException;
import gradus.core.Settings;
import gradus.core.Variant.Role;
import gradus.core.Variants;
import java.lang.foreign.Arena;
import java.util.List;

/**
 * The simple way to run a mixture-of-experts layer:
 *
 * {@snippet :
 * List<Rows> out = Ep.run("threads", new Batch(experts, tokens, routings), EpOptions.defaults());
 * }
 *
 * For many batches, {@link #prepare} a job once and reuse it. To write the ranks yourself, use gradus-ep-comm.
 */
public final class Ep {
    private Ep() {}

    /** Each rank's output, in memory that the garbage collector frees. */
    public static List<Rows> run(String variant, Batch batch, EpOptions options) {
        try (EpJob job = prepare(variant, batch.shape(options.mode()), options, Settings.defaults())) {
            List<Rows> out = batch.allocateOutput(Arena.ofAuto());
            job.run(batch, out);
            return out;
        }
    }

    /** A job of the named variant. Refuses one that cannot run here, that would not fit in memory, or a yardstick. */
    public static EpJob prepare(String name, EpShape shape, EpOptions options, Settings settings) {
        EpVariant variant = variant(name);
        if (variant.role() == Role.YARDSTICK) {
            throw new BadInputException(
                    name + " is a yardstick for 'gradus bench', and computes no layer. Choose a rung.");
        }
        variant.requireAvailable(settings);
        LayerMemory.requireRoom(variant, shape, options, settings);
        return variant.prepare(shape, options, settings);
    }

    /** The variants on the class path, in ladder order. */
    public static List<EpVariant> variants() {
        return Variants.of(EpVariant.class);
    }

    public static EpVariant variant(String name) {
        return Variants.named(EpVariant.class, name);
    }
}
