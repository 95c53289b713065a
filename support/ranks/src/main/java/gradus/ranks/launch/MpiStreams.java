package gradus.ranks.launch;

import gradus.platform.Backoff;
import gradus.ranks.internal.Link;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.channels.ByteChannel;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.locks.LockSupport;

/**
 * Carries {@link RankChannel}s over MPI itself, to ranks that no Unix socket reaches. Many threads may wait on them, and one
 * polls for all.
 */
final class MpiStreams {
    private record Wait(Link.Transfer transfer, CompletableFuture<Long> bytes) {}

    private final Link link;
    private final Queue<Wait> waits = new ConcurrentLinkedQueue<>();
    private final Thread poller =
            Thread.ofPlatform().name("gradus-mpi-streams").daemon().unstarted(this::pollAll);
    private volatile boolean dataIsMoving;

    MpiStreams(Link link) {
        this.link = link;
        poller.start();
    }

    /** One end of a stream, on which a write is a message and an empty message is the end. Buffers must be direct. */
    ByteChannel open(int peer, int outTag, int inTag) {
        return new ByteChannel() {
            @Override
            public int read(ByteBuffer buffer) throws IOException {
                int bytes = await(link.receive(MemorySegment.ofBuffer(buffer), peer, inTag), buffer);
                return bytes == 0 ? -1 : bytes;
            }

            @Override
            public int write(ByteBuffer buffer) throws IOException {
                return await(link.send(MemorySegment.ofBuffer(buffer), peer, outTag), buffer);
            }

            @Override
            public boolean isOpen() {
                return true;
            }

            @Override
            public void close() throws IOException {
                write(ByteBuffer.allocateDirect(0));
            }
        };
    }

    private int await(Link.Transfer transfer, ByteBuffer buffer) throws IOException {
        long bytes = transfer.poll();
        if (bytes == Link.Transfer.PENDING) {
            Wait wait = new Wait(transfer, new CompletableFuture<>());
            waits.add(wait);
            if (buffer.capacity() == RankChannel.DATA_BYTES) {
                dataIsMoving = true;
            }
            LockSupport.unpark(poller);
            try {
                bytes = wait.bytes().join();
            } catch (CompletionException e) {
                throw new IOException(e);
            }
        }
        buffer.position(buffer.position() + (int) bytes);
        return (int) bytes;
    }

    private void pollAll() {
        Backoff backoff = Backoff.forMessages();
        while (true) {
            waits.removeIf(MpiStreams::hasEnded);
            if (dataIsMoving) { // Reports do not count: they are in no hurry, and come while the ranks compute.
                dataIsMoving = false;
                backoff.reset();
            } else if (waits.isEmpty()) {
                LockSupport.park();
            } else {
                backoff.pause();
            }
        }
    }

    private static boolean hasEnded(Wait wait) {
        try {
            long bytes = wait.transfer().poll();
            return bytes != Link.Transfer.PENDING && wait.bytes().complete(bytes);
        } catch (RuntimeException e) {
            return wait.bytes().completeExceptionally(e);
        }
    }
}
