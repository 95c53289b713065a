package gradus.mpi.ep;

import static java.util.Objects.requireNonNull;

import gradus.core.GpuFeature;
import gradus.core.RunFailedException;
import gradus.core.Settings;
import gradus.cuda.ep.device.BufferSizes;
import gradus.cuda.ep.device.BufferSizes.Buffer;
import gradus.cuda.ep.device.DeviceBuffers;
import gradus.cuda.ep.device.DeviceErrorFlag;
import gradus.cuda.ep.device.Launcher;
import gradus.cuda.ep.device.LayerKernels;
import gradus.cuda.experts.DeviceExperts;
import gradus.gpu.DeviceArena;
import gradus.gpu.Gpu;
import gradus.mpi.grid.Devices;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.OptionalInt;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Places {@link MultiGpuEp}'s ranks on the GPUs, gives each its stream and its memory, and connects them. */
final class GpuPeers implements AutoCloseable {
    /** The most hardware queues that a GPU has. Further streams would only share them. */
    private static final int MOST_STREAMS = 32;

    /** The host waits this much longer than a kernel does, so that the kernel's report comes first. */
    private static final Duration GRACE = Duration.ofSeconds(10);

    private final Settings settings;
    private final List<DeviceArena> arenas = new ArrayList<>();
    private final List<DeviceBuffers> buffers = new ArrayList<>();
    private final List<LayerKernels> launches = new ArrayList<>();
    private final DeviceErrorFlag errors;
    private @Nullable RunFailedException failure;

    /** What the ranks of one GPU have in common. */
    private record Card(int streams, OptionalInt multiprocessorsEach, boolean staged, List<DeviceArena> arenas) {}

    /** Consecutive ranks share a device. Refuses a layer unless every GPU has room for all of its ranks. */
    GpuPeers(BufferSizes sizes, Settings settings) {
        this.settings = settings;
        List<Integer> devices = Devices.of(settings);
        int ranks = sizes.shape().ranks();
        List<Gpu> gpus = IntStream.range(0, ranks)
                .mapToObj(rank -> Gpu.of(settings, devices.get((int) ((long) rank * devices.size() / ranks))))
                .toList();
        Map<Gpu, Card> cards = new HashMap<>();
        gpus.forEach(gpu -> cards.computeIfAbsent(gpu, _ -> card(gpu, gpus, sizes)));
        sizes.requireCountable();
        try {
            cards.forEach((gpu, card) -> {
                while (card.arenas.size() < card.streams) {
                    card.arenas.add(new DeviceArena(gpu));
                    arenas.add(card.arenas.getLast());
                }
            });
            errors = new DeviceErrorFlag(arenas.getFirst(), settings.timeout());
            for (int rank = 0; rank < ranks; rank++) {
                Card card = requireNonNull(cards.get(gpus.get(rank)));
                Collections.rotate(card.arenas, -1);
                DeviceArena arena = card.arenas.getLast();
                buffers.add(new DeviceBuffers(arena, sizes, rank, card.staged, errors));
                launches.add(
                        new LayerKernels(buffers.getLast(), new Launcher(arena, settings, card.multiprocessorsEach)));
            }
            buffers.forEach(own -> own.connect(buffers));
        } catch (RuntimeException e) {
            close();
            throw e;
        }
    }

    /** Whether some window would lie in host memory. It asks the driver, and changes nothing. */
    static boolean mayStage(Settings settings) {
        List<Gpu> gpus = Devices.of(settings).stream()
                .distinct()
                .map(device -> Gpu.of(settings, device))
                .toList();
        return !settings.allows(GpuFeature.PEER_ACCESS)
                || gpus.stream()
                        .anyMatch(gpu -> gpus.stream().anyMatch(peer -> !peer.equals(gpu) && !peer.canAccess(gpu)));
    }

    /** By rank. */
    List<DeviceBuffers> buffers() {
        return buffers;
    }

    LayerKernels launches(int rank) {
        return launches.get(rank);
    }

    /** Waits for every stream, and throws what a kernel reported. The ranks' barriers are then out of step for good. */
    void await(String activity) {
        try {
            arenas.forEach(
                    arena -> arena.stream().await(activity, settings.timeout().plus(GRACE)));
            errors.check();
        } catch (RunFailedException e) {
            failure = failure == null ? e : failure;
        }
        if (failure != null) {
            throw failure;
        }
    }

    /** How long all the ranks together have waited for each, in all the steps so far. */
    long[] waitNanos() {
        long[] total = new long[buffers.size()];
        for (int rank = 0; rank < buffers.size(); rank++) {
            long[] own = buffers.get(rank).longs(Buffer.WAIT_NANOS, rank);
            Arrays.setAll(total, peer -> total[peer] + own[peer]);
        }
        return total;
    }

    String describe() {
        List<Integer> ordinals = buffers.stream()
                .map(own -> own.arena().gpu().ordinal())
                .distinct()
                .toList();
        long staged = buffers.stream().filter(DeviceBuffers::isStaged).count();
        long[] waits = waitNanos();
        int slowest = IntStream.range(0, waits.length)
                .boxed()
                .max(Comparator.comparingLong(rank -> waits[rank]))
                .orElseThrow();
        return String.format(
                Locale.ROOT,
                "%d streams on devices %s, %s; %.0f%% of the waiting was for rank %d%s",
                arenas.size(),
                ordinals,
                staged == 0 ? "peer writes" : staged + " ranks staged through host memory",
                100.0 * waits[slowest] / Math.max(1, Arrays.stream(waits).sum()),
                slowest,
                ordinals.size() == 1 && staged == 0 ? ". One card measures its own memory, and no link" : "");
    }

    @Override
    public void close() {
        arenas.reversed().forEach(DeviceArena::close);
    }

    /**
     * A waiting kernel keeps a block on a multiprocessor, so ranks share streams before they could occupy half of
     * those: the kernels that they wait for must find room.
     */
    private Card card(Gpu gpu, List<Gpu> everyRanks, BufferSizes sizes) {
        int ranks = Collections.frequency(everyRanks, gpu);
        OptionalInt limit = Launcher.limitOn(gpu, settings);
        int streams =
                Math.min(Math.clamp(gpu.multiprocessors() / 2, 1, MOST_STREAMS), Math.min(ranks, limit.orElse(ranks)));
        boolean staged = !settings.allows(GpuFeature.PEER_ACCESS)
                || !everyRanks.stream().distinct().allMatch(peer -> peer.openAccessTo(gpu));
        gpu.requireFree("This layer", (long) (ranks * (sizes.deviceBytes(staged) + DeviceExperts.bytes(sizes, 1))));
        return new Card(streams, limit.stream().map(all -> all / streams).findFirst(), staged, new ArrayList<>());
    }
}
