package gradus.mpi.internal;

import static gradus.core.Memory.PAGE_BYTES;

import gradus.core.BadInputException;
import gradus.core.matmul.DistributedVariant.Ping;
import gradus.ranks.comm.Collectives;
import gradus.ranks.comm.Comm;
import gradus.ranks.launch.RankGroup;
import gradus.ranks.launch.Transport;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;

/**
 * Times messages between the first rank and the last, which a launcher puts on different hosts if there are any.
 * examples/pingpong.c takes the same steps in C.
 */
public final class PingPong {
    private static final int BATCHES = 15;
    private static final long BATCH_NANOS = 10_000_000;

    /** Until the JIT compiler has finished, it takes a core from the ranks and latency reads ten times too high. */
    private static final int WARM_UP_ROUNDS = 5;

    private PingPong() {}

    /** The median time of a message of each size, one way. Takes 1.5 s, and 0.3 s more for each size. Give the sizes in ascending order. */
    public static List<Ping> measure(Transport transport, int ranks, Duration timeout, List<Long> sizes) {
        if (ranks < 2) {
            throw new BadInputException("A ping-pong needs at least 2 ranks, not " + ranks + ".");
        }
        try (RankGroup<Comm> group = RankGroup.open(transport, ranks, timeout)) {
            for (int round = 0; round < WARM_UP_ROUNDS; round++) {
                measure(group, Long.BYTES);
            }
            return sizes.stream().map(bytes -> measure(group, bytes)).toList();
        }
    }

    /** Prints the table that the C program prints, for the transport in the first argument. */
    public static void main(String[] args) {
        Transport transport = args.length == 0 ? Transport.best() : Transport.named(args[0]);
        List<Long> sizes = List.of(8L, 1L << 10, 64L << 10, 4L << 20, 64L << 20);
        for (Ping sample : measure(transport, 2, Duration.ofMinutes(1), sizes)) {
            System.out.printf(
                    Locale.ROOT,
                    "%9d bytes %10.2f us %7.2f GB/s%n",
                    sample.bytes(),
                    sample.seconds() * 1e6,
                    sample.bytes() / sample.seconds() / 1e9);
        }
    }

    private static Ping measure(RankGroup<Comm> group, long bytes) {
        return new Ping(
                bytes,
                group.call("ping-pong", world -> medianSeconds(world, bytes)).getFirst());
    }

    private static double medianSeconds(Comm world, long bytes) {
        int last = world.size() - 1;
        if (world.rank() != 0 && world.rank() != last) {
            return 0;
        }
        Comm pair = world.subgroup(0, last);
        try (Arena arena = Arena.ofShared()) {
            MemorySegment message = arena.allocate(bytes, PAGE_BYTES).fill((byte) 1);
            long[] trips = {1};
            double[] seconds = new double[BATCHES];
            // Rank 0 sizes each batch by the one before. The first half of the batches is the warm-up.
            for (int batch = -BATCHES; batch < BATCHES; batch++) {
                double nanosPerTrip = (double) roundTrips(pair, message, trips[0]) / trips[0];
                seconds[Math.max(batch, 0)] = nanosPerTrip / 2e9;
                trips[0] = Math.max(1, (long) (BATCH_NANOS / nanosPerTrip));
                Collectives.broadcast(pair, MemorySegment.ofArray(trips), 0);
            }
            Arrays.sort(seconds);
            return seconds[BATCHES / 2];
        }
    }

    private static long roundTrips(Comm pair, MemorySegment message, long trips) {
        long start = System.nanoTime();
        for (long trip = 0; trip < trips; trip++) {
            if (pair.rank() == 0) {
                pair.send(message, 1, 0);
                pair.receive(message, 1, 0);
            } else {
                pair.receive(message, 0, 0);
                pair.send(message, 0, 0);
            }
        }
        return System.nanoTime() - start;
    }
}
