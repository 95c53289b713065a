package gradus.core;

import java.io.Serializable;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What a job that is spread over ranks or GPUs really got. The components are JSON keys.
 *
 * @param transport null for workers that exchange no messages
 * @param cores those that could compute at the same time, on all hosts: fewer than the threads if ranks share cores
 * @param gpus the physical GPUs in use
 * @param bytesPerRank the most that one rank holds of A, B and C, its message buffers included
 */
public record Deployment(
        int ranks, int threadsPerRank, @Nullable String transport, int hosts, int cores, int gpus, long bytesPerRank)
        implements Serializable {

    /** A job that has one. */
    public interface Holder {
        Deployment deployment();
    }

    public static Optional<Deployment> of(AutoCloseable job) {
        return job instanceof Holder holder ? Optional.of(holder.deployment()) : Optional.empty();
    }

    /** How many workers take turns on each core or GPU; 1 if each has its own. */
    public double crowding() {
        return gpus > 0 ? (double) ranks / gpus : (double) ranks * threadsPerRank / cores;
    }

    /** What its times cannot show; empty if every rank has a host of its own. */
    public Optional<String> caveat() {
        String who = transport == null ? "Workers" : "Ranks";
        String shared = gpus > 0 && ranks > gpus ? "GPU" : "host";
        boolean shares = shared.equals("GPU") || (transport != null && ranks > hosts);
        return shares
                ? Optional.of(who + " that share a " + shared + " prove correctness, not interconnect speed.")
                : Optional.empty();
    }
}
