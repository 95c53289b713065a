package gradus.ranks.launch;

import gradus.ranks.internal.MpjLink;
import java.util.concurrent.CompletableFuture;

/**
 * MPJ Express's multicore device: ranks as threads of one further JVM, which can be killed as a whole. MPJ's own
 * starter is not used, since it reports success when a rank throws.
 */
final class MpjThreads {
    private MpjThreads() {}

    public static void main(String[] args) throws ReflectiveOperationException {
        JobFolder folder = JobFolder.of(args);
        MpjInstallation mpj = MpjInstallation.find().orElseThrow();
        ClassLoader shared = mpj.sharedLoader();
        CompletableFuture<?>[] running = new CompletableFuture<?>[folder.ranks()];
        for (int next = 0; next < running.length; next++) {
            int rank = next;
            ThreadGroup threads = MpjInstallation.rankGroup(shared, rank);
            running[rank] =
                    folder.serve(rank, threads, () -> new MpjLink(mpj.rankLoader(shared), rank, args[1], "smpdev"));
        }
        folder.exitAfter(CompletableFuture.anyOf(running));
    }
}
