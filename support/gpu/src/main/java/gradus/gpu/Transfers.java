package gradus.gpu;

import gradus.core.RunFailedException;
import gradus.core.ep.Rows;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Moves Java arrays and rows of tokens to and from a GPU.
 *
 * <p>The GPU can only reach pinned memory, and one thread fills that at a seventh of the rate at which the bus empties
 * it. So a transfer is cut into chunks, and several threads each take a chunk through a {@link StagingBuffer}.
 */
public final class Transfers {
    public static final int THREADS = Math.min(16, Runtime.getRuntime().availableProcessors());

    private static final int LARGEST_CHUNK = StagingBuffer.BYTES / Float.BYTES;
    private static final int SMALLEST_CHUNK = (256 << 10) / Float.BYTES;
    private static final Executor COPIERS = Executors.newFixedThreadPool(
            THREADS, Thread.ofPlatform().daemon().name("gradus-gpu-copy-", 0).factory());

    private interface ChunkMover {
        /** Moves the chunk that begins {@code start} bytes into the transfer, and is as long as {@code pinned}. */
        void move(GpuStream stream, MemorySegment pinned, long start);
    }

    /** Runs of bytes on the host, which on the device lie at a pitch of their own. */
    private record Lines(MemorySegment memory, int count, long bytes, long pitch, long devicePitch) {
        static Lines of(Rows rows) {
            return new Lines(
                    rows.memory(),
                    rows.count(),
                    rows.rowBytes(),
                    rows.pitch(),
                    rows.format().pitch(rows.hidden()));
        }

        static Lines of(MemorySegment words) {
            return new Lines(words, 1, words.byteSize(), words.byteSize(), words.byteSize());
        }

        long words() {
            return count * devicePitch / Float.BYTES;
        }

        /** Pairs each piece of a line with its place in a buffer that holds the device's bytes from start on. */
        void forEachPiece(MemorySegment buffer, long start, BiConsumer<MemorySegment, MemorySegment> copy) {
            long end = start + buffer.byteSize();
            for (long line = start / devicePitch; line * devicePitch < end; line++) {
                long first = Math.max(start, line * devicePitch),
                        length = Math.min(end, line * devicePitch + bytes) - first;
                if (length > 0) {
                    copy.accept(
                            memory.asSlice(first + line * (pitch - devicePitch), length),
                            buffer.asSlice(first - start, length));
                }
            }
        }
    }

    /** A transfer under way. */
    public record Pending(CompletableFuture<Void> chunks) {
        /** Waits for the last chunk. Each chunk has the timeout, and none starts after one has failed. */
        public void await() {
            try {
                chunks.join();
            } catch (CompletionException e) {
                throw e.getCause() instanceof RunFailedException failure ? failure : e;
            }
        }
    }

    private final Gpu gpu;
    private final Duration timeout;
    private final List<Pending> started = new ArrayList<>();
    private volatile @Nullable RuntimeException failure;

    /** One thread's group of transfers: see {@link DeviceArena#transfer}. */
    Transfers(Gpu gpu, Duration timeout) {
        this.gpu = gpu;
        this.timeout = timeout;
    }

    void run(Consumer<Transfers> start) {
        try {
            start.accept(this);
            started.forEach(Pending::await);
        } finally {
            started.forEach(transfer -> transfer.chunks.exceptionally(_ -> null).join());
        }
    }

    /** Starts copying {@code count} floats from {@code from[first...]} to the device. */
    public Pending upload(float[] from, int first, long address, int count) {
        return upload(MemorySegment.ofArray(from).asSlice(bytes(first), bytes(count)), address);
    }

    /** Starts copying {@code count} floats, which the device has finished writing, to {@code to[first...]}. */
    public Pending download(long address, float[] to, int first, int count) {
        return download(address, MemorySegment.ofArray(to).asSlice(bytes(first), bytes(count)));
    }

    /** Starts copying rows to the device, where they lie at their format's own pitch. */
    public Pending upload(Rows from, long address) {
        return upload(Lines.of(from), address);
    }

    public Pending download(long address, Rows to) {
        return download(address, Lines.of(to));
    }

    /** Starts copying a whole number of 32-bit words, such as those of an int array. */
    public Pending upload(MemorySegment from, long address) {
        return upload(Lines.of(from), address);
    }

    public Pending download(long address, MemorySegment to) {
        return download(address, Lines.of(to));
    }

    public static long bytes(long floats) {
        return floats * Float.BYTES;
    }

    /**
     * A short transfer is spread over the threads. A long one fills whole buffers, even if that leaves threads to other
     * transfers: the bus is slow to take data out of a core's own cache, where a small chunk would still be. At n = 8192
     * on an H100 with 12 threads, chunks of 4 MB took 23 ms in all, and chunks of 2 MB took 30.
     */
    private static int chunkFloats(long count) {
        return count >= 2 * LARGEST_CHUNK
                ? LARGEST_CHUNK
                : Math.clamp(Math.ceilDiv(count, THREADS), SMALLEST_CHUNK, LARGEST_CHUNK);
    }

    private Pending upload(Lines from, long address) {
        return inChunks(from.words(), (stream, pinned, start) -> {
            from.forEachPiece(pinned, start, (host, piece) -> piece.copyFrom(host));
            stream.upload(pinned, address + start);
            stream.await("uploading", timeout);
        });
    }

    private Pending download(long address, Lines to) {
        return inChunks(to.words(), (stream, pinned, start) -> {
            stream.download(address + start, pinned);
            stream.await("downloading", timeout);
            to.forEachPiece(pinned, start, MemorySegment::copyFrom);
        });
    }

    private Pending inChunks(long count, ChunkMover mover) {
        int chunk = chunkFloats(count);
        List<CompletableFuture<Void>> chunks = new ArrayList<>();
        for (long next = 0; next < count; next += chunk) {
            long start = bytes(next), length = bytes(Math.min(chunk, count - next));
            chunks.add(CompletableFuture.runAsync(() -> move(mover, start, length), COPIERS));
        }
        started.add(new Pending(CompletableFuture.allOf(chunks.toArray(CompletableFuture<?>[]::new))));
        return started.getLast();
    }

    private void move(ChunkMover mover, long start, long length) {
        RuntimeException earlier = failure;
        if (earlier != null) {
            throw earlier;
        }
        try {
            StagingBuffer staging = StagingBuffer.borrow(gpu, timeout);
            mover.move(staging.stream(), staging.buffer().asSlice(0, length), start);
            staging.giveBack();
        } catch (RuntimeException e) {
            failure = e;
            throw e;
        }
    }
}
