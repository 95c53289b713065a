package gradus.mpi.ep;

import static gradus.cuda.ep.device.KernelLauncher.inOrder;

import gradus.core.GpuFeature;
import gradus.core.RunFailedException;
import gradus.core.Settings;
import gradus.cuda.ep.device.BufferSizes;
import gradus.cuda.ep.device.BufferSizes.Buffer;
import gradus.cuda.ep.device.DeviceBuffers;
import gradus.cuda.ep.device.DeviceErrorFlag;
import gradus.cuda.ep.device.LayerKernels;
import gradus.gpu.Gpu;
import gradus.mpi.grid.Devices;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Places {@link MultiGpuEp}'s ranks on the GPUs, connects them, and launches their phases. */
final class GpuPeers implements AutoCloseable {
    /** The host waits this much longer than a kernel does, so that the kernel's report comes first. */
    private static final Duration GRACE = Duration.ofSeconds(10);

    private final Duration patience;
    private final List<Gpu> gpus;
    private final List<GpuCard> cards;
    private final List<DeviceBuffers> ranks = new ArrayList<>();
    private final DeviceErrorFlag errors;
    private @Nullable RunFailedException failure;

    /** Consecutive ranks share a device. Refuses a layer unless every GPU has room for all of its ranks. */
    GpuPeers(BufferSizes sizes, Settings settings) {
        patience = settings.timeout().plus(GRACE);
        List<Gpu> devices = Devices.of(settings);
        int count = sizes.shape().ranks();
        List<Gpu> placement = IntStream.range(0, count)
                .mapToObj(rank -> devices.get((int) ((long) rank * devices.size() / count)))
                .toList();
        gpus = placement.stream().distinct().toList();
        cards = gpus.stream()
                .map(gpu -> new GpuCard(gpu, placement, sizes, settings))
                .toList();
        sizes.requireCountable();
        try {
            errors = new DeviceErrorFlag(cards.getFirst().arena(0));
            for (int rank = 0; rank < count; rank++) {
                ranks.add(cards.get(gpus.indexOf(placement.get(rank))).open(rank, errors));
            }
            ranks.forEach(own -> own.connect(ranks));
        } catch (RuntimeException e) {
            close();
            throw e;
        }
    }

    /** Whether some window would lie in host memory. It asks the driver, and changes nothing. */
    static boolean mayStage(Settings settings) {
        List<Gpu> gpus = Devices.of(settings);
        return !settings.allows(GpuFeature.PEER_ACCESS)
                || gpus.stream()
                        .anyMatch(gpu -> gpus.stream().anyMatch(peer -> !peer.equals(gpu) && !peer.canAccess(gpu)));
    }

    /** By rank. */
    List<DeviceBuffers> buffers() {
        return ranks;
    }

    /**
     * Returns what queues every rank's phases. A phase is queued on every rank before the next phase is on any. So each
     * signal comes before any wait for it, and no wait can hold up the kernel that would end it: not where streams share
     * a hardware queue, nor under a tool that runs one kernel at a time.
     */
    Runnable record(Function<LayerKernels, List<Runnable>> phasesOfRank) {
        List<List<Runnable>> byCard =
                cards.stream().map(card -> card.phases(phasesOfRank)).toList();
        int phases = byCard.getFirst().size(), phasesInGraph = cards.size() == 1 ? phases : 1;
        List<Runnable> graphs = new ArrayList<>();
        for (int first = 0; first < phases; first += phasesInGraph) {
            for (int card = 0; card < cards.size(); card++) {
                graphs.add(cards.get(card).record(byCard.get(card).subList(first, first + phasesInGraph)));
            }
        }
        return inOrder(graphs.toArray(Runnable[]::new));
    }

    /** Waits for every GPU, and throws what a kernel reported. The ranks' barriers are then out of step for good. */
    void await(String activity) {
        try {
            cards.forEach(card -> card.arena(0).stream().await(activity, patience));
            errors.check();
        } catch (RunFailedException e) {
            failure = failure == null ? e : failure;
        }
        if (failure != null) {
            throw failure;
        }
    }

    String describe() {
        long[] waits = new long[ranks.size()]; // How long all the ranks together have waited for each.
        for (DeviceBuffers rank : ranks) {
            long[] own = rank.longs(Buffer.WAIT_NANOS, rank.firstRank());
            Arrays.setAll(waits, peer -> waits[peer] + own[peer]);
        }
        List<Long> byRank = Arrays.stream(waits).boxed().toList();
        int slowest = byRank.indexOf(Collections.max(byRank));
        long staged = ranks.stream().filter(DeviceBuffers::isStaged).count(),
                all = Arrays.stream(waits).sum();
        return String.format(
                Locale.ROOT,
                "%d streams on devices %s, %s%s%s",
                cards.stream().mapToInt(GpuCard::streams).sum(),
                gpus.stream().map(Gpu::ordinal).toList(),
                staged == 0 ? "peer writes" : staged + " ranks staged through host memory",
                all == 0 || gpus.getFirst().isSimulated()
                        ? ""
                        : "; " + Math.round(100.0 * waits[slowest] / all) + "% of the waiting was for rank " + slowest,
                gpus.size() == 1 && staged == 0 ? ". One card measures its own memory, and no link" : "");
    }

    @Override
    public void close() {
        cards.reversed().forEach(GpuCard::close);
    }
}
