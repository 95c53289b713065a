package gradus.ranks.launch;

import static java.nio.charset.StandardCharsets.UTF_8;

import gradus.platform.Scratch;
import gradus.platform.TemporarySpace;
import gradus.ranks.internal.Link;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** A folder that only this user can enter, with the sockets at which ranks meet their caller. */
record JobFolder(Path path, int ranks) {

    private static final long OTHER_BYTES = 1_000_000;

    /** A socket's path has about 100 bytes, of which the job's own names take up to 50. */
    private static final int LONGEST_PARENT = 50;

    /** In /dev/shm if it is to hold shared memory, and otherwise in the temporary folder. Each stands in for the other. */
    static Scratch create(long sharedBytes) {
        List<Path> places = List.of(TemporarySpace.FOLDER, TemporarySpace.SHARED_MEMORY);
        Path parent = (sharedBytes > 0 ? places.reversed() : places)
                .stream()
                        .filter(place -> TemporarySpace.free(place) >= sharedBytes + OTHER_BYTES)
                        .filter(place -> place.toString().getBytes(UTF_8).length <= LONGEST_PARENT)
                        .findFirst()
                        .orElse(TemporarySpace.FOLDER);
        if (sharedBytes > 0) {
            TemporarySpace.requireRoom(parent, sharedBytes + OTHER_BYTES);
        }
        return Scratch.folder(parent, "ranks");
    }

    /** In a JVM of ranks, whose first arguments are the folder and the rank count. */
    static JobFolder of(String[] args) {
        return new JobFolder(Path.of(args[0]), Integer.parseInt(args[1]));
    }

    /** Rank r connects to socket 2r for its data, and to socket 2r + 1 for its reports. */
    UnixDomainSocketAddress socket(int number) {
        return UnixDomainSocketAddress.of(path.resolve("s" + number));
    }

    CompletableFuture<Link> serve(int rank, Supplier<Link> join) {
        return serve(rank, new ThreadGroup("rank-" + rank), join);
    }

    /** Connects to the caller and runs a rank; see {@link RankServer#start}. */
    CompletableFuture<Link> serve(int rank, ThreadGroup threads, Supplier<Link> join) {
        try {
            SocketChannel data = SocketChannel.open(socket(2 * rank)),
                    status = SocketChannel.open(socket(2 * rank + 1));
            return RankServer.start(rank, ranks, RankChannel.Pair.over(data, status), threads, join);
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
}
