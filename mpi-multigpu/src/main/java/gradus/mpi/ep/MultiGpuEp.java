package gradus.mpi.ep;

import static gradus.cuda.ep.device.KernelLauncher.inOrder;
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
import gradus.cuda.ep.device.BufferSizes.Peers;
import gradus.cuda.ep.device.DeviceErrorFlag.Awaited;
import gradus.cuda.ep.device.DeviceLayerJob;
import gradus.cuda.ep.device.LayerKernels;
import gradus.cuda.experts.DeviceExperts;
import gradus.mpi.grid.Devices;
import gradus.platform.Cleanup;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Each rank has its own stream, and a window of memory that its peers reach, on any GPU of this host. Dispatch writes
 * into the peers' windows, and combine reads from them. Whatever one rank makes for another comes first, and then a
 * signal (peers.cu). Normal mode runs {@code cuda}'s kernels between those signals. Low-latency mode asks for no rows,
 * since they are reserved (low_latency.cu).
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
        double pinned = staged
                ? shape.ranks()
                        * BufferSizes.of(shape, options, Peers.BY_WINDOWS).windowBytes()
                : 0;
        return (long) (pinned + DeviceLayerJob.hostBytes(shape, options));
    }

    @Override
    public EpJob prepare(EpShape shape, EpOptions options, Settings settings) {
        GpuPeers peers = new GpuPeers(BufferSizes.of(shape, options, Peers.BY_WINDOWS), settings);
        return Cleanup.onFailure(peers::close, () -> new Job(peers, settings));
    }

    /** One rank's part of a step, in phases. A phase waits only for signals that the phase before it sends. */
    static List<Runnable> phases(Step step, LayerKernels rank, Settings settings) {
        Runnable signal = rank.signalPeers();
        return switch (step) {
            case DISPATCH ->
                rank.buffers().sizes().reservesRows()
                        ? List.of(
                                inOrder(rank.sendToReservedRows(), signal),
                                inOrder(rank.awaitPeers(Awaited.ROWS), rank.listArrivals(), rank.unstageRows()))
                        : List.of(
                                inOrder(rank.markTokens(), signal),
                                inOrder(rank.awaitPeers(Awaited.COUNTS), rank.grantRows(), signal),
                                inOrder(rank.awaitPeers(Awaited.GRANTS), rank.planTrips(), rank.sendTokens(), signal),
                                inOrder(rank.awaitPeers(Awaited.ROWS), rank.unstageRows()));
            case EXPERTS -> List.of(DeviceExperts.prepare(rank.buffers(), settings));
            case COMBINE ->
                List.of(
                        inOrder(rank.offerResults(), signal),
                        inOrder(rank.awaitPeers(Awaited.RESULTS), rank.sumResults()));
        };
    }

    static final class Job extends DeviceLayerJob {
        final GpuPeers peers;
        private final Map<Step, Runnable> graphs = new EnumMap<>(Step.class);

        Job(GpuPeers peers, Settings settings) {
            super(peers.buffers());
            this.peers = peers;
            for (Step step : Step.values()) {
                graphs.put(step, peers.record(rank -> phases(step, rank, settings)));
            }
        }

        /** GPUs share no clock, so the host's times the step, launches included. */
        @Override
        protected double take(Step step) {
            String activity = "in " + Words.of(step);
            long start = System.nanoTime();
            requireNonNull(graphs.get(step)).run();
            peers.await(activity);
            return (System.nanoTime() - start) / 1e9;
        }

        @Override
        public Optional<String> detail() {
            return Optional.of(peers.describe());
        }

        @Override
        protected void release() {
            super.release();
            peers.close();
        }
    }
}
