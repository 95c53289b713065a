package gradus.cuda.ep;

import static gradus.cuda.ep.device.KernelLauncher.inOrder;
import static java.util.Objects.requireNonNull;

import gradus.core.Settings;
import gradus.core.Words;
import gradus.core.ep.EpJob;
import gradus.core.ep.EpOptions;
import gradus.core.ep.EpShape;
import gradus.core.ep.EpVariant;
import gradus.core.ep.layer.Step;
import gradus.cuda.ep.device.BufferSizes;
import gradus.cuda.ep.device.BufferSizes.Peers;
import gradus.cuda.ep.device.DeviceBuffers;
import gradus.cuda.ep.device.DeviceErrorFlag;
import gradus.cuda.ep.device.DeviceLayerJob;
import gradus.cuda.ep.device.KernelLauncher;
import gradus.cuda.ep.device.LayerKernels;
import gradus.cuda.experts.DeviceExperts;
import gradus.gpu.DeviceArena;
import gradus.gpu.DeviceClock;
import gradus.gpu.Gpu;
import gradus.platform.Cleanup;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.Function;

/** A rung whose ranks share one GPU. It supplies its launches; graphs replay each step, or all three. */
abstract class OneGpuVariant implements EpVariant {

    /** What a rung queues: {@code layout} gives each trip its row, and {@code send} moves the tokens there. */
    record Launches(Runnable layout, Runnable send, Runnable combine, String how) {}

    /** All the ranks of a layer, ready to be queued on their arena's stream. */
    record Layer(DeviceBuffers buffers, Launches launches, Runnable experts) {}

    abstract Launches launches(LayerKernels kernels);

    @Override
    public Optional<String> obstacle(Settings settings) {
        return Gpu.obstacle(settings);
    }

    @Override
    public long memoryBytes(EpShape shape, EpOptions options, Settings settings) {
        return DeviceLayerJob.hostBytes(shape, options);
    }

    @Override
    public EpJob prepare(EpShape shape, EpOptions options, Settings settings) {
        return open(BufferSizes.of(shape, options, Peers.IN_ONE_LAUNCH), settings, Job::new);
    }

    /** Hands a new layer to what will close its arena. Refuses one that does not fit, before allocating any of it. */
    final <T> T open(BufferSizes sizes, Settings settings, Function<Layer, T> owner) {
        Gpu gpu = Gpu.of(settings);
        int ranks = sizes.shape().ranks();
        OptionalInt limit = KernelLauncher.limitOn(gpu, settings);
        gpu.requireFree("This layer", (long) (ranks * sizes.deviceBytes(false) + DeviceExperts.bytes(sizes)));
        sizes.requireCountable();
        DeviceArena arena = new DeviceArena(gpu, settings.timeout());
        return Cleanup.onFailure(arena::close, () -> {
            var buffers = new DeviceBuffers(arena, sizes, 0, false, new DeviceErrorFlag(arena));
            Launches launches = launches(new LayerKernels(buffers, new KernelLauncher(arena, settings, limit)));
            return owner.apply(new Layer(buffers, launches, DeviceExperts.prepare(buffers, settings)));
        });
    }

    private static final class Job extends DeviceLayerJob {

        private final DeviceClock clock;
        private final Map<Step, Runnable> graphs = new EnumMap<>(Step.class);
        private final Runnable whole;
        private final String detail;

        Job(Layer layer) {
            super(List.of(layer.buffers));
            DeviceArena arena = layer.buffers.arena();
            clock = new DeviceClock(arena);
            Runnable dispatch = inOrder(layer.launches.layout, layer.launches.send);
            graphs.put(Step.DISPATCH, arena.record(dispatch));
            graphs.put(Step.EXPERTS, arena.record(layer.experts));
            graphs.put(Step.COMBINE, arena.record(layer.launches.combine));
            whole = arena.record(inOrder(dispatch, layer.experts, layer.launches.combine));
            detail = arena.gpu().name() + ", " + layer.launches.how;
        }

        @Override
        protected double take(Step step) {
            return clock.seconds("in " + Words.of(step), requireNonNull(graphs.get(step)));
        }

        @Override
        protected double takeAll() {
            return clock.seconds("in a layer", whole);
        }

        @Override
        public Optional<String> detail() {
            return Optional.of(detail);
        }
    }
}
