package gradus.cuda.ep.device;

import static java.util.Objects.requireNonNull;

import gradus.core.Settings;
import gradus.core.Words;
import gradus.core.ep.EpJob;
import gradus.core.ep.EpOptions;
import gradus.core.ep.EpShape;
import gradus.core.ep.EpVariant;
import gradus.core.ep.layer.Step;
import gradus.gpu.CudaGraph;
import gradus.gpu.DeviceArena;
import gradus.gpu.DeviceClock;
import gradus.gpu.Gpu;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A rung whose ranks share one GPU. It supplies its launches; each step is recorded as a graph, and replayed. */
public abstract class OneGpuVariant implements EpVariant {
    private final DeviceMover.Factory rung;

    protected OneGpuVariant(DeviceMover.Factory rung) {
        this.rung = rung;
    }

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
        OneGpu ranks = OneGpu.open(BufferSizes.of(shape, options, false), settings, rung);
        try {
            return new Job(ranks, settings);
        } catch (RuntimeException e) {
            ranks.close();
            throw e;
        }
    }

    private static final class Job extends DeviceLayerJob {
        private final OneGpu ranks;
        private final DeviceArena workspace;
        private final DeviceClock clock;
        private final Map<Step, CudaGraph> graphs = new EnumMap<>(Step.class);

        Job(OneGpu ranks, Settings settings) {
            super(List.of(ranks.site()));
            this.ranks = ranks;
            workspace = ranks.site().workspace();
            clock = new DeviceClock(workspace, settings.timeout());
            DeviceMover mover = ranks.mover();
            Map.of(
                            Step.DISPATCH,
                            Launcher.inOrder(mover.layout(), mover.send()),
                            Step.EXPERTS,
                            ranks.experts(),
                            Step.COMBINE,
                            mover.combine())
                    .forEach((step, launches) ->
                            graphs.put(step, new CudaGraph(workspace, workspace.stream(), launches)));
        }

        @Override
        protected double take(Step step) {
            CudaGraph graph = requireNonNull(graphs.get(step));
            return clock.seconds("in " + Words.of(step), () -> graph.queue(workspace.stream()));
        }

        @Override
        public Optional<String> detail() {
            return Optional.of(ranks.detail());
        }
    }
}
