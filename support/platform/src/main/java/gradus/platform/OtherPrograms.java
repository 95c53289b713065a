package gradus.platform;

import gradus.core.SystemFiles;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.OptionalDouble;
import java.util.function.DoubleSupplier;
import java.util.function.Supplier;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Measures how much of the machine other programs take while something is timed. It reads what Linux counts, and
 * elsewhere finds nothing.
 *
 * @param root of the file system
 */
public record OtherPrograms(Path root) {
    public static final OtherPrograms HERE = new OtherPrograms(Path.of("/"));

    private static final double TICKS_PER_SECOND = 100;
    private static final double MOST_CORES_LOST = 0.3;

    /** The system counts in ticks, so less than this cannot be told from nothing. */
    private static final double FEWEST_SECONDS = 0.1;

    /**
     * How many cores other programs kept busy, if that left too few for a timing; otherwise empty.
     *
     * @param theirSeconds their CPU time on the {@code cores} during the timing's {@code wallSeconds}
     */
    public static OptionalDouble inTheWay(double theirSeconds, double wallSeconds, int cores, int threads) {
        double busy = theirSeconds / wallSeconds;
        return theirSeconds > FEWEST_SECONDS && cores - busy < threads - MOST_CORES_LOST
                ? OptionalDouble.of(busy)
                : OptionalDouble.empty();
    }

    /** Starts to count. What {@code ours} and its descendants use is not counted. Asking gives {@link #inTheWay}. */
    public Supplier<OptionalDouble> watch(ProcessHandle ours, int threads) {
        List<Integer> cores = usableCores();
        DoubleSupplier theirs = () -> busySeconds(cores).orElse(0) - cpuSeconds(ours);
        double before = theirs.getAsDouble();
        long start = System.nanoTime();
        return () -> inTheWay(
                theirs.getAsDouble() - before,
                (System.nanoTime() - start) / 1e9,
                cores.size(),
                Math.min(threads, cores.size()));
    }

    /** The cores that this process may run on: one thread of each physical core first, from the last, as 0 is busiest. */
    public List<Integer> usableCores() {
        List<Integer> usable = new ArrayList<>(SystemFiles.value(root.resolve("proc/self/status"), "Cpus_allowed_list:")
                .map(list -> cpuList(list).reversed())
                .orElse(List.of()));
        usable.sort(Comparator.comparingInt(
                core -> lines("sys/devices/system/cpu/cpu" + core + "/topology/thread_siblings_list").stream()
                        .mapToInt(siblings -> cpuList(siblings).indexOf(core))
                        .sum()));
        return usable;
    }

    /** The seconds that these cores have spent on any program, or have lost to the host of a virtual machine. */
    public OptionalDouble busySeconds(List<Integer> some) {
        return lines("proc/stat").stream()
                .map(line -> line.split(" +", -1))
                .filter(fields -> fields[0].matches("cpu\\d+") && fields.length > 8)
                .filter(fields -> some.contains(Integer.valueOf(fields[0].substring(3))))
                // User, nice, system, interrupts of both kinds, and steal.
                .flatMapToDouble(fields -> seconds(fields, 1, 2, 3, 6, 7, 8))
                .reduce(Double::sum);
    }

    /** Of a process and its descendants, with those of their children that have ended. */
    private double cpuSeconds(ProcessHandle top) {
        return Stream.concat(Stream.of(top), top.descendants())
                .flatMap(process -> lines("proc/" + process.pid() + "/stat").stream())
                .map(line -> line.substring(line.lastIndexOf(')') + 1).strip().split(" ", -1))
                .filter(fields -> fields.length > 14)
                .flatMapToDouble(fields -> seconds(fields, 11, 12, 13, 14))
                .sum();
    }

    private static DoubleStream seconds(String[] ticks, int... fields) {
        return IntStream.of(fields).mapToDouble(field -> Long.parseLong(ticks[field]) / TICKS_PER_SECOND);
    }

    private static List<Integer> cpuList(String text) {
        return SystemFiles.cpus(text).stream().boxed().toList();
    }

    private List<String> lines(String file) {
        return SystemFiles.lines(root.resolve(file));
    }
}
