package gradus.mpi.grid;

import gradus.core.Settings;
import gradus.cuda.matmul.Fp32Multiplier;
import gradus.cuda.matmul.Multiplier;
import gradus.gpu.Gpu;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/** The GPUs that a job of several workers takes, and the kernel that they run. */
public final class Devices {
    /** The {@code cuda} rung's, which takes any input and makes C in any panels with the same bits. */
    public static final Multiplier.Factory KERNEL = (workspace, _) -> new Fp32Multiplier(workspace.gpu());

    private Devices() {}

    /** Those in the settings, repeats and all, or else each GPU of this host once. */
    public static List<Gpu> of(Settings settings) {
        return ordinals(settings).mapToObj(ordinal -> Gpu.of(settings, ordinal)).toList();
    }

    /** The ranks of a host take its GPUs in turn. */
    public static Gpu ofRank(int localRank, Settings settings) {
        List<Gpu> gpus = of(settings);
        return gpus.get(localRank % gpus.size());
    }

    public static Optional<String> obstacle(Settings settings) {
        return Gpu.obstacle(settings)
                .or(() -> ordinals(settings)
                        .boxed()
                        .flatMap(ordinal -> Gpu.obstacle(settings, ordinal).stream())
                        .findFirst());
    }

    private static IntStream ordinals(Settings settings) {
        return settings.devices().isEmpty()
                ? IntStream.range(0, Gpu.count(settings))
                : settings.devices().stream().mapToInt(Integer::intValue);
    }
}
