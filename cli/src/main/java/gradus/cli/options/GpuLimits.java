package gradus.cli.options;

import gradus.core.GpuFeature;
import gradus.core.Settings;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The options that keep dispatch and combine from some of a GPU. */
public final class GpuLimits {
    @Option(
            names = "--sms",
            paramLabel = "N",
            description = "Multiprocessors of each GPU that dispatch and combine may use (default: all).")
    @Nullable
    Integer multiprocessors;

    @Mixin
    Features features = new Features();

    public Settings applyTo(Settings settings) {
        return features.applyTo(multiprocessors == null ? settings : settings.withMultiprocessors(multiprocessors));
    }

    /** The part that {@code bench} shares, whose --sms is a list. */
    public static final class Features {
        @Option(
                names = "--without",
                split = ",",
                paramLabel = "FEATURE",
                description = "Dispatch and combine as on GPUs that lack peer-access, bulk-copy or native-casts.")
        List<GpuFeature> withheld = List.of();

        public Settings applyTo(Settings settings) {
            for (GpuFeature feature : withheld) {
                settings = settings.without(feature);
            }
            return settings;
        }
    }
}
