package gradus.epcomm;

import static java.nio.charset.StandardCharsets.US_ASCII;

import gradus.core.BadInputException;
import gradus.core.Memory;
import gradus.core.RunFailedException;
import gradus.core.Words;
import gradus.epcomm.channel.Window;
import gradus.platform.Backoff;
import gradus.platform.Cleanup;
import gradus.platform.MappedFile;
import gradus.platform.Scratch;
import gradus.platform.Signals;
import gradus.platform.TemporarySpace;
import java.io.IOException;
import java.io.InputStream;
import java.io.RandomAccessFile;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Ranks as separate processes on one machine. One process creates the memory and hands its {@link #path} to the ranks,
 * which {@link #join} it.
 *
 * <p>The memory is a file that only its user can open. Its name is removed as soon as every rank has mapped it, and
 * from then on the system frees it when the last rank ends, however that ends. Until then it holds only a header; if
 * its creator and all the ranks are killed in that moment, a later {@link #create} removes it.
 */
public final class SharedMemory implements AutoCloseable {
    /** The file is this line, the configuration on a second, a flag for each rank, and then the ranks' memories. */
    private static final String VERSION = "gradus-ep 1\n";

    private static final int TEXT_BYTES = 1024;

    private final Scratch file;

    private SharedMemory(Scratch file) {
        this.file = file;
    }

    /** Creates the memory in /dev/shm, or in the temporary folder on a system without one. */
    public static SharedMemory create(EpConfig config) {
        return create(config, TemporarySpace.SHARED_MEMORY);
    }

    /** Creates the memory in a folder, which should lie in memory rather than on a disk. */
    public static SharedMemory create(EpConfig config, Path folder) {
        String what = "Shared memory for " + config.ranks + " ranks";
        Memory.require(what, config.map.groupSize, Memory.physical(), "this machine", MemoryMap.CURE);
        Scratch file = Scratch.file(folder, "ep", what, fileBytes(config), MemoryMap.CURE);
        try (RandomAccessFile content = new RandomAccessFile(file.path().toFile(), "rw")) {
            content.write((VERSION + config + "\n").getBytes(US_ASCII));
            content.setLength(fileBytes(config));
        } catch (IOException e) {
            file.close();
            throw new RunFailedException(
                    "Cannot create shared memory in " + folder + " (" + e + "). Use another folder.", e);
        }
        return new SharedMemory(file);
    }

    public Path path() {
        return file.path();
    }

    /** Removes the name if it is still there. Ranks that have joined are not disturbed. */
    @Override
    public void close() {
        file.close();
    }

    /**
     * Maps the memory as one rank, and waits until all the others have. Closing the buffer unmaps it.
     *
     * @param patience how long the others may take to start, which is often more than a call's timeout
     */
    @SuppressWarnings("MustBeClosedChecker") // The buffer owns the arena.
    public static EpBuffer join(Path path, EpConfig config, int rank, Duration patience) {
        if (rank < 0 || rank >= config.ranks) {
            throw new BadInputException("The rank must be from 0 to " + (config.ranks - 1) + ", not " + rank + ".");
        }
        Arena arena = Arena.ofShared();
        return Cleanup.onFailure(arena::close, () -> {
            MemorySegment file = map(path, config, rank, arena);
            if (!ValueLayout.JAVA_LONG.varHandle().compareAndSet(file, flag(rank), 0L, 1L)) {
                throw new BadInputException("Rank " + rank + " has already joined. Give each process its own rank.");
            }
            try (Cleanup _ = new Cleanup(() -> Scratch.discard(path))) {
                awaitAll(file, config, rank, patience);
            }
            List<MemorySegment> memories = IntStream.range(0, config.ranks)
                    .mapToObj(peer -> file.asSlice(headerBytes(config) + peer * config.sizeHint(), config.sizeHint()))
                    .toList();
            return new EpBuffer(new Window.Shared(rank, memories), config, arena::close);
        });
    }

    private static MemorySegment map(Path path, EpConfig config, int rank, Arena arena) {
        try (InputStream content = Files.newInputStream(path)) {
            String header = new String(content.readNBytes(TEXT_BYTES), US_ASCII);
            if (!header.startsWith(VERSION)) {
                throw new BadInputException(path + " is not shared memory from this version of Gradus.");
            }
            String theirs =
                    header.substring(VERSION.length()).lines().findFirst().orElse("");
            if (!theirs.equals(config.toString()) || Files.size(path) != fileBytes(config)) {
                throw new BadInputException("Rank " + rank + " has the settings [" + config + "], but the group has ["
                        + theirs + "]. Build every rank's configuration alike.");
            }
            return MappedFile.map(path, fileBytes(config), arena);
        } catch (IOException e) {
            throw new RunFailedException(
                    "Rank " + rank + " cannot open the shared memory (" + e
                            + "). Its group may be full or have given up.",
                    e);
        }
    }

    private static void awaitAll(MemorySegment file, EpConfig config, int rank, Duration patience) {
        Backoff backoff = Backoff.among(config.ranks);
        for (int peer = 0; peer < config.ranks; peer++) {
            while (Signals.published(file, flag(peer)) == 0) {
                if (Duration.ofNanos(backoff.pause()).compareTo(patience) > 0) {
                    throw new RunFailedException(
                            "Rank " + rank + " lost rank " + peer + " in joining: it did not come in "
                                    + Words.seconds(patience) + ". See whether it started, and its own error.");
                }
            }
        }
    }

    private static long flag(int rank) {
        return TEXT_BYTES + (long) rank * Long.BYTES;
    }

    private static long headerBytes(EpConfig config) {
        return MemoryMap.aligned(flag(config.ranks));
    }

    private static long fileBytes(EpConfig config) {
        return headerBytes(config) + config.map.groupSize;
    }
}
