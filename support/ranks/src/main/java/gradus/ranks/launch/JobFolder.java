package gradus.ranks.launch;

import gradus.platform.Scratch;
import gradus.ranks.internal.Link;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** A folder that only this user can enter, with the socket at which ranks meet their caller. */
record JobFolder(Path path) {
    /** A connection begins with the rank, 0 for data or 1 for status, and the process id. */
    static final int GREETING_BYTES = 2 * Integer.BYTES + Long.BYTES;

    UnixDomainSocketAddress socket() {
        return UnixDomainSocketAddress.of(path.resolve("socket"));
    }

    /** Connects to the caller and runs a rank; see {@link RankServer#start}. */
    CompletableFuture<Link> serve(int rank, ThreadGroup threads, Supplier<Link> join) {
        try {
            return RankServer.start(rank, RankChannel.Pair.over(connect(rank, 0), connect(rank, 1)), threads, join);
        } catch (IOException e) {
            return CompletableFuture.failedFuture(new UncheckedIOException(e));
        }
    }

    /** Ends a JVM of ranks when its caller has hung up. A caller that was killed could not delete the folder. */
    void exitAfter(CompletableFuture<?> ranks) {
        int status = ranks.handle((_, failure) -> failure == null ? 0 : 1).join();
        Scratch.discard(path);
        Runtime.getRuntime().halt(status);
    }

    private SocketChannel connect(int rank, int channel) throws IOException {
        SocketChannel connection = SocketChannel.open(socket());
        ByteBuffer greeting = ByteBuffer.allocate(GREETING_BYTES);
        connection.write(greeting.putInt(rank)
                .putInt(channel)
                .putLong(ProcessHandle.current().pid())
                .flip());
        return connection;
    }
}
