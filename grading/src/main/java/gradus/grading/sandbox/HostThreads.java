package gradus.grading.sandbox;

import gradus.core.SystemFiles;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The limit that the host puts on threads, such as Autolab's 100 for a user. Running into it is no student's fault. */
final class HostThreads {
    private static final Pattern HARD_LIMIT = Pattern.compile("Max processes +\\S+ +(\\d{1,9}) ");
    private static final int MOST_TRIED = 512;

    private HostThreads() {}

    /** The most that a child's own limit can be set to. */
    static int hardLimit() {
        Matcher limit = HARD_LIMIT.matcher(String.join("\n", SystemFiles.lines(Path.of("/proc/self/limits"))));
        return limit.find() ? Integer.parseInt(limit.group(1)) : Integer.MAX_VALUE;
    }

    /** Whether so many more threads can exist. Only a trial is sure, since users, groups and containers all have limits. */
    static boolean canStart(long count) {
        CompletableFuture<Boolean> release = new CompletableFuture<>();
        try {
            for (long started = 0; started < Math.min(count, MOST_TRIED); started++) {
                Thread.ofPlatform().daemon().start(release::join);
            }
            return true;
        } catch (OutOfMemoryError limited) {
            return false;
        } finally {
            release.complete(true);
        }
    }
}
