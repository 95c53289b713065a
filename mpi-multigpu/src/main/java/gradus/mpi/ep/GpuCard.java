package gradus.mpi.ep;

import gradus.core.GpuFeature;
import gradus.core.Settings;
import gradus.cuda.ep.device.BufferSizes;
import gradus.cuda.ep.device.DeviceBuffers;
import gradus.cuda.ep.device.DeviceErrorFlag;
import gradus.cuda.ep.device.KernelLauncher;
import gradus.cuda.ep.device.LayerKernels;
import gradus.cuda.experts.DeviceExperts;
import gradus.gpu.DeviceArena;
import gradus.gpu.Gpu;
import gradus.gpu.GpuEvent;
import gradus.gpu.GpuStream;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.OptionalInt;
import java.util.function.Function;
import java.util.stream.IntStream;

/** The streams of the ranks that share one GPU, and the graphs that run on all of those streams side by side. */
final class GpuCard implements AutoCloseable {
    /** The most hardware queues that a GPU has. Further streams would only share them. */
    private static final int MOST_STREAMS = 32;

    private final Gpu gpu;
    private final BufferSizes sizes;
    private final Settings settings;
    private final int streams;
    private final OptionalInt multiprocessorsEach;
    private final boolean staged;
    private final List<DeviceArena> arenas = new ArrayList<>();
    private final List<LayerKernels> ranks = new ArrayList<>();

    /** Refuses a GPU without room for its ranks, and allocates nothing. {@code placement} has every rank's GPU. */
    GpuCard(Gpu gpu, List<Gpu> placement, BufferSizes sizes, Settings settings) {
        this.gpu = gpu;
        this.sizes = sizes;
        this.settings = settings;
        int count = Collections.frequency(placement, gpu);
        OptionalInt limit = KernelLauncher.limitOn(gpu, settings);
        // A waiting kernel holds a multiprocessor. Half of them must stay free for the kernels that it waits for.
        int most = Math.clamp(gpu.multiprocessors() / 2, 1, MOST_STREAMS);
        streams = Math.min(most, Math.min(count, limit.orElse(count)));
        multiprocessorsEach = limit.stream().map(all -> all / streams).findFirst();
        staged = !settings.allows(GpuFeature.PEER_ACCESS)
                || !placement.stream().distinct().allMatch(peer -> peer.openAccessTo(gpu));
        gpu.requireFree("This layer", (long) (count * (sizes.deviceBytes(staged) + DeviceExperts.bytes(sizes))));
    }

    int streams() {
        return streams;
    }

    /** A rank's stream and memory. Ranks take the streams in turn. */
    DeviceArena arena(int rank) {
        while (arenas.size() <= rank % streams) {
            arenas.add(new DeviceArena(gpu, settings.timeout()));
        }
        return arenas.get(rank % streams);
    }

    /** Allocates a rank's buffers. */
    DeviceBuffers open(int rank, DeviceErrorFlag errors) {
        DeviceBuffers buffers = new DeviceBuffers(arena(rank), sizes, rank, staged, errors);
        ranks.add(new LayerKernels(buffers, new KernelLauncher(arena(rank), settings, multiprocessorsEach)));
        return buffers;
    }

    /** For each phase, what queues it on all of this GPU's ranks. */
    List<Runnable> phases(Function<LayerKernels, List<Runnable>> phasesOfRank) {
        List<List<Runnable>> byRank = ranks.stream().map(phasesOfRank).toList();
        return IntStream.range(0, byRank.getFirst().size())
                .<Runnable>mapToObj(
                        phase -> () -> byRank.forEach(rank -> rank.get(phase).run()))
                .toList();
    }

    /**
     * Records phases as one graph, and returns what queues it on the first stream. In each phase the streams fork and
     * join again, so no phase starts before the last has ended. On an H200, a graph for each rank and phase instead took
     * 12 to 15 µs longer for two phases of 8 ranks.
     */
    Runnable record(List<Runnable> phases) {
        GpuStream first = arena(0).stream();
        GpuEvent event = arena(0).event();
        List<GpuStream> others =
                arenas.stream().skip(1).map(DeviceArena::stream).toList();
        return arena(0).record(() -> {
            for (Runnable phase : phases) {
                first.record(event);
                others.forEach(stream -> stream.waitFor(event));
                phase.run();
                for (GpuStream stream : others) {
                    stream.record(event);
                    first.waitFor(event);
                }
            }
        });
    }

    @Override
    public void close() {
        arenas.forEach(DeviceArena::close);
    }
}
