package gradus.mpi.grid;

import gradus.core.Memory;
import gradus.core.SystemFiles;
import gradus.ranks.comm.Comm;
import java.io.Serializable;
import java.nio.file.Path;
import java.util.BitSet;
import java.util.Collection;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;

/** What the ranks found where they run: who shares a host or a JVM, and its cores and memory. */
record HostInventory(List<Entry> entries) {

    /**
     * One rank's findings.
     *
     * @param host the lowest rank on the same host
     * @param cpus the numbers of the CPUs that it may run on, which a launcher may have restricted
     * @param cores how many of them it may use at once, which a container may have restricted further
     */
    record Entry(int host, long pid, BitSet cpus, int cores, long freeBytes, long heapBytes) implements Serializable {

        static Entry here(Comm world) {
            int cores = Runtime.getRuntime().availableProcessors();
            return new Entry(
                    world.firstOnHost(),
                    ProcessHandle.current().pid(),
                    SystemFiles.cpus(SystemFiles.value(Path.of("/proc/self/status"), "Cpus_allowed_list:")
                            .orElse("0-" + (cores - 1))),
                    cores,
                    Memory.available(),
                    Runtime.getRuntime().maxMemory());
        }
    }

    int count() {
        return byHost().size();
    }

    /** The most threads that every rank can have without taking a core from another. At least one. */
    int fairThreads() {
        return byHost().stream()
                .flatMapToInt(ranks -> ranks.stream().mapToInt(rank -> rank.cores / ranksSharingCpus(rank, ranks)))
                .map(threads -> Math.max(threads, 1))
                .min()
                .orElseThrow();
    }

    /** The cores that compute at once when each rank has this many threads. */
    int cores(int threads) {
        int total = 0;
        for (List<Entry> ranks : byHost()) {
            BitSet cpus = new BitSet();
            int wanted = 0, quota = Integer.MAX_VALUE;
            for (Entry rank : ranks) {
                cpus.or(rank.cpus);
                wanted += Math.min(threads, rank.cores);
                quota = rank.cores < rank.cpus.cardinality() ? rank.cores : quota;
            }
            total += Math.min(Math.min(wanted, quota), cpus.cardinality());
        }
        return total;
    }

    /** Refuses a product unless each host and each JVM can take all of its ranks' memory together. */
    void requireRoom(String what, long heapBytesPerRank, long otherBytesPerRank) {
        for (List<Entry> ranks : byHost()) {
            Entry first = ranks.getFirst();
            Memory.require(
                    what,
                    ranks.size() * (heapBytesPerRank + otherBytesPerRank),
                    first.freeBytes,
                    "the host of rank " + first.host,
                    "Use a smaller size, or more hosts.");
            for (List<Entry> jvm : groups(ranks, Entry::pid)) {
                long bytes = jvm.size() * heapBytesPerRank;
                if (first.host == 0
                        && jvm.getFirst().pid == ProcessHandle.current().pid()) {
                    Memory.requireHeap(what, bytes); // The caller's own arrays are in this heap too.
                } else {
                    Memory.require(
                            what,
                            bytes,
                            jvm.getFirst().heapBytes * 9 / 10,
                            "a rank's Java heap",
                            "Use a smaller size or more ranks, or raise java's -Xmx (in JAVA_OPTS for ./gradus).");
                }
            }
        }
    }

    private static int ranksSharingCpus(Entry rank, List<Entry> onHost) {
        return (int) onHost.stream()
                .filter(other -> other.cpus.intersects(rank.cpus))
                .count();
    }

    private Collection<List<Entry>> byHost() {
        return groups(entries, Entry::host);
    }

    private static Collection<List<Entry>> groups(List<Entry> ranks, Function<Entry, ?> key) {
        return ranks.stream().collect(Collectors.groupingBy(key)).values();
    }
}
