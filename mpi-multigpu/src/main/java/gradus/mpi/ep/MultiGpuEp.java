package gradus.mpi.ep;

import static gradus.cuda.ep.device.Launcher.inOrder;
import static java.util.Objects.requireNonNull;

import gradus.core.Rung;
import gradus.core.Settings;
import gradus.core.Tier;
import gradus.core.Words;
import gradus.core.ep.EpJob;
import gradus.core.ep.EpOptions;
import gradus.core.ep.EpShape;
import gradus.core.ep.EpVariant;
import gradus.core.ep.layer.Step;
import gradus.cuda.ep.device.BufferSizes;
import gradus.cuda.ep.device.DeviceBuffers;
import gradus.cuda.ep.device.DeviceErrorFlag.Awaited;
import gradus.cuda.ep.device.DeviceLayerJob;
import gradus.cuda.ep.device.LayerKernels;
import gradus.cuda.experts.DeviceExperts;
import gradus.gpu.CudaGraph;
import gradus.gpu.DeviceArena;
import gradus.mpi.grid.Devices;
import java.time.Duration;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * Each rank has its own stream and memory, on any GPU of this host, and writes into its peers' memory: data, then a
 * signal. The kernels are {@code cuda}'s, with a barrier from peers.cu wherever one rank needs what another wrote.
 *
 * <p>Removes: the single GPU, whose memory had to hold every expert.
 *
 * <p>Next bottleneck: the links between the GPUs, and the one host, which has only so many slots.
 *
 * <p>{@code ./gradus bench ep --variants cuda,multi-gpu --ranks 8 --hidden 7168 --devices 0,1}
 */
public final class MultiGpuEp implements EpVariant {

    @Override
    public Rung rung() {
        return new Rung("multi-gpu", Tier.MULTI_GPU, 10, "write into peers' memory: data, then a signal");
    }

    @Override
    public Optional<String> obstacle(Settings settings) {
        return Devices.obstacle(settings);
    }

    @Override
    public long memoryBytes(EpShape shape, EpOptions options, Settings settings) {
        boolean staged = obstacle(settings).isEmpty() && GpuPeers.mayStage(settings);
        double pinned =
                staged ? shape.ranks() * BufferSizes.of(shape, options, true).windowBytes() : 0;
        return (long) (pinned + DeviceLayerJob.hostBytes(shape, options));
    }

    @Override
    public EpJob prepare(EpShape shape, EpOptions options, Settings settings) {
        GpuPeers peers = new GpuPeers(BufferSizes.of(shape, options, true), settings);
        try {
            return new Job(peers, settings);
        } catch (RuntimeException e) {
            peers.close();
            throw e;
        }
    }

    /** One rank's part of a step, in phases. A phase waits only for signals that the phase before it sends. */
    private static List<Runnable> phases(Step step, DeviceBuffers buffers, LayerKernels rank, Settings settings) {
        Duration timeout = settings.timeout();
        Runnable signal = rank.signalPeers();
        return switch (step) {
            case DISPATCH ->
                List.of(
                        inOrder(rank.markTokens(), signal),
                        inOrder(rank.awaitPeers(Awaited.COUNTS, timeout), rank.grantRows(), signal),
                        inOrder(rank.awaitPeers(Awaited.PLACES, timeout), rank.planTrips(), rank.sendTokens(), signal),
                        inOrder(rank.awaitPeers(Awaited.ROWS, timeout), rank.unstageRows()));
            case EXPERTS -> List.of(DeviceExperts.prepare(buffers, settings));
            case COMBINE ->
                List.of(
                        inOrder(rank.offerResults(), signal),
                        inOrder(rank.awaitPeers(Awaited.RESULTS, timeout), rank.sumResults()));
        };
    }

    static final class Job extends DeviceLayerJob {
        private final GpuPeers peers;

        /** For each step, by rank and phase. */
        private final Map<Step, List<List<CudaGraph>>> graphs = new EnumMap<>(Step.class);

        Job(GpuPeers peers, Settings settings) {
            super(peers.buffers());
            this.peers = peers;
            for (Step step : Step.values()) {
                graphs.put(
                        step,
                        IntStream.range(0, shape.ranks())
                                .mapToObj(rank -> record(step, rank, settings))
                                .toList());
            }
        }

        @Override
        protected double take(Step step) {
            return take(step, IntStream.range(0, shape.ranks()).toArray());
        }

        /**
         * Queues a phase on every rank before the next phase on any. So each signal is queued before any wait for it,
         * and no wait can hold up the kernel that would end it: not where streams share a hardware queue, nor under a
         * tool that runs one kernel at a time. GPUs share no clock, so the host's times the step, launches included.
         */
        double take(Step step, int... ranks) {
            List<List<CudaGraph>> byRank = requireNonNull(graphs.get(step));
            long start = System.nanoTime();
            for (int phase = 0; phase < byRank.getFirst().size(); phase++) {
                for (int rank : ranks) {
                    byRank.get(rank).get(phase).queue(peers.buffers().get(rank).arena().stream());
                }
            }
            peers.await("in " + Words.of(step));
            return (System.nanoTime() - start) / 1e9;
        }

        @Override
        public Optional<String> detail() {
            return Optional.of(peers.describe());
        }

        private List<CudaGraph> record(Step step, int rank, Settings settings) {
            DeviceBuffers buffers = peers.buffers().get(rank);
            DeviceArena arena = buffers.arena();
            return phases(step, buffers, peers.launches(rank), settings).stream()
                    .map(launches -> new CudaGraph(arena, arena.stream(), launches))
                    .toList();
        }
    }
}
