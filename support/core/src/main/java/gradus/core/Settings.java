package gradus.core;

import java.io.Serializable;
import java.time.Duration;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** How much of the machine a variant may use. Immutable; a variant ignores the settings that do not concern it. */
public final class Settings implements Serializable {
    /** Far beyond any machine, and still few enough to start. */
    private static final int MOST = 4096;

    private static final int UNSET = 0;

    private final int threads;
    private final List<Integer> devices;
    private final Duration timeout;
    private final int ranks;
    private final @Nullable String transport;
    private final GpuShare gpu;

    private record GpuShare(int multiprocessors, Set<GpuFeature> withheld, boolean simulated) implements Serializable {}

    private Settings(
            int threads, List<Integer> devices, Duration timeout, int ranks, @Nullable String transport, GpuShare gpu) {
        this.threads = threads;
        this.devices = devices;
        this.timeout = timeout;
        this.ranks = ranks;
        this.transport = transport;
        this.gpu = gpu;
    }

    /** Every core that this process may use, which the JVM works out from affinity and container quotas. */
    public static Settings defaults() {
        return new Settings(UNSET, List.of(), Duration.ofMinutes(2), UNSET, null, new GpuShare(UNSET, Set.of(), false));
    }

    public int threads() {
        return threadsPerRank().orElse(Runtime.getRuntime().availableProcessors());
    }

    /** The count given to {@link #withThreads}. If there is none, the ranks of a host share out its cores. */
    public OptionalInt threadsPerRank() {
        return threads == UNSET ? OptionalInt.empty() : OptionalInt.of(threads);
    }

    /** GPU ordinals, repeats allowed. Empty leaves the choice to the variant; a one-GPU variant takes the first. */
    public List<Integer> devices() {
        return devices;
    }

    /** The longest that a wait on a device or on another rank may last. */
    public Duration timeout() {
        return timeout;
    }

    /** The ranks of an MPI variant. Empty leaves the choice to the variant. */
    public OptionalInt ranks() {
        return ranks == UNSET ? OptionalInt.empty() : OptionalInt.of(ranks);
    }

    /** How ranks reach each other: threads, mpj, mpj-tcp or native. Empty means the best one installed. */
    public Optional<String> transport() {
        return Optional.ofNullable(transport);
    }

    /** How many multiprocessors of each GPU dispatch and combine may take from the model. Empty means all. */
    public OptionalInt multiprocessors() {
        return gpu.multiprocessors == UNSET ? OptionalInt.empty() : OptionalInt.of(gpu.multiprocessors);
    }

    /** Whether dispatch and combine may use this feature on a GPU that has it. */
    public boolean allows(GpuFeature feature) {
        return !gpu.withheld.contains(feature);
    }

    /** Whether CUDA rungs run on the simulated GPU. Their times then mean nothing. */
    public boolean simulated() {
        return gpu.simulated;
    }

    public Settings withThreads(int threads) {
        return new Settings(count("thread", threads), devices, timeout, ranks, transport, gpu);
    }

    public Settings withDevices(List<Integer> devices) {
        if (devices.stream().anyMatch(device -> device < 0)) {
            throw new BadInputException("Devices are numbered from 0, so " + devices + " cannot be used.");
        }
        return new Settings(threads, List.copyOf(devices), timeout, ranks, transport, gpu);
    }

    public Settings withTimeout(Duration timeout) {
        if (!timeout.isPositive()) {
            throw new BadInputException("The timeout must be more than zero seconds.");
        }
        return new Settings(threads, devices, timeout, ranks, transport, gpu);
    }

    public Settings withRanks(int ranks) {
        return new Settings(threads, devices, timeout, count("rank", ranks), transport, gpu);
    }

    public Settings withTransport(String transport) {
        return new Settings(threads, devices, timeout, ranks, transport, gpu);
    }

    public Settings withMultiprocessors(int multiprocessors) {
        GpuShare share = new GpuShare(count("multiprocessor", multiprocessors), gpu.withheld, gpu.simulated);
        return new Settings(threads, devices, timeout, ranks, transport, share);
    }

    public Settings without(GpuFeature feature) {
        Set<GpuFeature> withheld = EnumSet.of(feature);
        withheld.addAll(gpu.withheld);
        GpuShare share = new GpuShare(gpu.multiprocessors, withheld, gpu.simulated);
        return new Settings(threads, devices, timeout, ranks, transport, share);
    }

    public Settings withSimulation() {
        GpuShare share = new GpuShare(gpu.multiprocessors, gpu.withheld, true);
        return new Settings(threads, devices, timeout, ranks, transport, share);
    }

    private static int count(String what, int count) {
        if (count < 1 || count > MOST) {
            throw new BadInputException("The " + what + " count must be from 1 to " + MOST + ", not " + count + ".");
        }
        return count;
    }
}
