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
import org.jspecify.annotations.Nullable;

/**
 * Moves Java arrays and rows of tokens to and from a GPU.
 *
 * <p>The GPU can only reach pinned memory, and one thread fills that at a seventh of the rate at which the bus empties
 * it. So a transfer is cut into chunks, and several threads each take a chunk through a {@link StagingBuffer}.
 */
public final class Transfers implements AutoCloseable {
    public static final int THREADS = Math.min(16, Runtime.getRuntime().availableProcessors());

    private static final int LARGEST_CHUNK = StagingBuffer.BYTES / Float.BYTES;
    private static final int SMALLEST_CHUNK = (256 << 10) / Float.BYTES;
    private static final Executor COPIERS = Executors.newFixedThreadPool(
            THREADS, Thread.ofPlatform().daemon().name("gradus-gpu-copy-", 0).factory());

    private interface ChunkMover {
        void move(StagingBuffer staging, long offset, int count);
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

        /** Pairs each piece of a line with its place in a buffer that holds the device's bytes from start to end. */
        void forEachPiece(MemorySegment buffer, long start, long end, BiConsumer<MemorySegment, MemorySegment> copy) {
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
    public static final class Pending {
        private final CompletableFuture<Void> chunks;

        private Pending(List<CompletableFuture<Void>> chunks) {
            this.chunks = CompletableFuture.allOf(chunks.toArray(CompletableFuture<?>[]::new));
        }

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

    /** One thread's group of transfers. Close it before the arrays or the device memory are let go. */
    public Transfers(Gpu gpu, Duration timeout) {
        this.gpu = gpu;
        this.timeout = timeout;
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

    /** Waits for every transfer that was started. */
    public void awaitAll() {
        started.forEach(Pending::await);
    }

    /** Waits until no thread is copying any more, whether the transfers went well or not. */
    @Override
    public void close() {
        started.forEach(transfer -> transfer.chunks.exceptionally(_ -> null).join());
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
        return inChunks(from.words(), (staging, offset, words) -> {
            from.forEachPiece(
                    staging.buffer().segment(),
                    bytes(offset),
                    bytes(offset + words),
                    (host, pinned) -> pinned.copyFrom(host));
            staging.stream().upload(staging.buffer(), 0, address + bytes(offset), bytes(words));
            staging.stream().await("uploading", timeout);
        });
    }

    private Pending download(long address, Lines to) {
        return inChunks(to.words(), (staging, offset, words) -> {
            staging.stream().download(address + bytes(offset), staging.buffer(), 0, bytes(words));
            staging.stream().await("downloading", timeout);
            to.forEachPiece(staging.buffer().segment(), bytes(offset), bytes(offset + words), MemorySegment::copyFrom);
        });
    }

    private Pending inChunks(long count, ChunkMover mover) {
        int chunk = chunkFloats(count);
        List<CompletableFuture<Void>> chunks = new ArrayList<>();
        for (long next = 0; next < count; next += chunk) {
            long offset = next;
            chunks.add(CompletableFuture.runAsync(
                    () -> move(mover, offset, (int) Math.min(chunk, count - offset)), COPIERS));
        }
        started.add(new Pending(chunks));
        return started.getLast();
    }

    private void move(ChunkMover mover, long offset, int count) {
        RuntimeException earlier = failure;
        if (earlier != null) {
            throw earlier;
        }
        try {
            StagingBuffer staging = StagingBuffer.borrow(gpu);
            mover.move(staging, offset, count);
            staging.giveBack();
        } catch (RuntimeException e) {
            failure = e;
            throw e;
        }
    }
}
