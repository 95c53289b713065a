package gradus.epcomm;

import gradus.core.BadInputException;
import gradus.core.Memory;
import gradus.core.RunFailedException;
import gradus.epcomm.channel.Window;
import gradus.platform.Cleanup;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executors;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** All the ranks in one JVM, a thread each. Closing it frees their memory, and with it every row that they received. */
public final class EpGroup implements AutoCloseable {
    private final List<EpBuffer> buffers;
    private final Runnable release;
    private boolean closed;

    private EpGroup(EpConfig config, List<MemorySegment> memories, Runnable release) {
        this.release = release;
        this.buffers = IntStream.range(0, config.ranks)
                .mapToObj(rank -> new EpBuffer(new Window.Shared(rank, memories), config, () -> {}))
                .toList();
    }

    /** Allocates {@link EpConfig#sizeHint} bytes for each rank. */
    @SuppressWarnings("MustBeClosedChecker") // The group owns the arena.
    public static EpGroup create(EpConfig config) {
        Memory.require(
                "A group of " + config.ranks + " ranks",
                config.map.groupSize,
                Memory.physical(),
                "this machine",
                MemoryMap.CURE);
        Arena arena = Arena.ofShared();
        return Cleanup.onFailure(arena::close, () -> {
            // In parallel, since clearing gigabytes of fresh pages takes seconds.
            List<MemorySegment> memories = IntStream.range(0, config.ranks)
                    .parallel()
                    .mapToObj(_ -> arena.allocate(config.sizeHint(), EpConfig.ALIGNMENT))
                    .toList();
            return new EpGroup(config, memories, arena::close);
        });
    }

    /** Uses the caller's memory, a segment for each rank, which must stay alive until the group is closed. */
    public static EpGroup over(EpConfig config, List<MemorySegment> memories) {
        if (memories.size() != config.ranks) {
            throw new BadInputException(config.ranks + " ranks need as many segments, not " + memories.size() + ".");
        }
        for (int rank = 0; rank < config.ranks; rank++) {
            check(config, memories, rank);
        }
        List<MemorySegment> used = memories.stream()
                .map(memory -> memory.asSlice(0, config.sizeHint()))
                .toList();
        used.forEach(memory -> memory.asSlice(0, config.map.counterBytes).fill((byte) 0));
        return new EpGroup(config, used, () -> {});
    }

    /** One rank's buffer, for a thread of the caller's own. Close it if that thread fails, so that no peer waits. */
    public EpBuffer buffer(int rank) {
        return buffers.get(rank);
    }

    /**
     * Runs the body for every rank at once, each on a new thread, and waits for them all. A rank whose body throws
     * leaves the group, so that its peers stop waiting for it, and its exception is thrown from here.
     */
    public void run(Consumer<EpBuffer> body) {
        Queue<Throwable> failures = new ConcurrentLinkedQueue<>();
        // Closing it passes an interrupt on to the ranks, and still awaits them: they use memory that the caller may
        // free.
        try (var threads = Executors.newThreadPerTaskExecutor(
                Thread.ofPlatform().name("gradus-rank-", 0).daemon().factory())) {
            for (EpBuffer buffer : buffers) {
                threads.execute(() -> {
                    try {
                        body.accept(buffer);
                    } catch (Throwable failure) {
                        failures.add(failure);
                        buffer.leave();
                    }
                });
            }
        }
        if (failures.isEmpty()) {
            return;
        }
        // A rank that has only lost a peer may be quicker to say so than the peer is to say why.
        Throwable cause = failures.stream()
                .filter(failure -> !(failure instanceof RunFailedException))
                .findFirst()
                .orElseGet(failures::element);
        switch (cause) {
            case RuntimeException failure -> throw failure;
            case Error failure -> throw failure;
            case Throwable failure -> throw new RunFailedException("A rank failed: " + failure, failure);
        }
    }

    @Override
    public void close() {
        if (!closed) {
            buffers.forEach(EpBuffer::close); // Refused, before any memory is freed, while a rank is in a call.
            closed = true;
            release.run();
        }
    }

    private static void check(EpConfig config, List<MemorySegment> memories, int rank) {
        MemorySegment memory = memories.get(rank);
        String name = "Rank " + rank + "'s memory";
        if (!memory.isNative()
                || memory.isReadOnly()
                || !memory.isAccessibleBy(Thread.ofVirtual().unstarted(() -> {}))) {
            throw new BadInputException(
                    name + " must be native, writable and open to all threads. Use Arena.ofShared.");
        }
        if (memory.byteSize() < config.sizeHint() || (memory.byteSize() | memory.address()) % EpConfig.ALIGNMENT != 0) {
            throw new BadInputException(
                    name + " has " + memory.byteSize() + " bytes. It needs at least " + config.sizeHint()
                            + ", with a size and an address that are multiples of " + EpConfig.ALIGNMENT + ".");
        }
        if (memories.subList(0, rank).stream()
                .anyMatch(other -> other.asOverlappingSlice(memory).isPresent())) {
            throw new BadInputException(name + " overlaps another rank's. Give each rank its own.");
        }
    }
}
