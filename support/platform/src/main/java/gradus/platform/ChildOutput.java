package gradus.platform;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import gradus.core.Words;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Reads all that a child prints, in bounded memory. It picks out the awaited reply, and keeps the last other lines. */
public final class ChildOutput {
    private static final int KEPT_LINES = 20;
    private static final int KEPT_CHARACTERS = 300;

    public sealed interface Event {}

    /** The text is the child's, and may be anything. The seconds are from the request to the reply. */
    public record Answer(String text, double seconds) implements Event {}

    public record Silence() implements Event {}

    /** The child has printed more than it may, and is no longer read. */
    public record Flood() implements Event {}

    public record End() implements Event {}

    private final BlockingQueue<Event> events = new LinkedBlockingQueue<>();
    private final Deque<String> lastLines = new ArrayDeque<>();

    /** One character for each byte, since a read can end within a character. */
    private final StringBuilder line = new StringBuilder();

    private @Nullable String mark;
    private int longestReply = KEPT_CHARACTERS;
    private long bytesLeft = Long.MAX_VALUE;
    private long askedAt;

    ChildOutput(InputStream output) {
        Thread.ofPlatform().daemon().name("gradus-child-output").start(() -> read(output));
    }

    /** A child's text must not move the cursor or recolour a terminal. */
    public static String printable(String text) {
        return Words.printable(text.substring(0, Math.min(text.length(), KEPT_CHARACTERS)))
                .stripTrailing();
    }

    /** What happens next, or {@link Silence} after so long. */
    public Event next(Duration wait) throws InterruptedException {
        Event event = events.poll(TimeUnit.NANOSECONDS.convert(wait), TimeUnit.NANOSECONDS);
        if (event instanceof End || event instanceof Flood) {
            events.add(event); // It holds for every later request too.
        }
        return Objects.requireNonNullElse(event, new Silence());
    }

    /** The last lines printed since this was last called: at most {@code count}, and never more than 20. */
    public synchronized List<String> takeLastLines(int count) {
        List<String> lines = lastLines.stream()
                .skip(Math.max(0, lastLines.size() - count))
                .map(ChildOutput::printable)
                .toList();
        lastLines.clear();
        return lines;
    }

    synchronized void expect(String mark, int longestReply, long outputLimit) {
        this.mark = mark;
        this.longestReply = longestReply;
        bytesLeft = Math.max(outputLimit, outputLimit + longestReply); // The sum may overflow.
        askedAt = System.nanoTime();
    }

    private void read(InputStream output) {
        byte[] buffer = new byte[1 << 16];
        try (output) {
            for (int count = output.read(buffer); count >= 0; count = output.read(buffer)) {
                if (!accept(buffer, count, System.nanoTime())) {
                    events.add(new Flood());
                    return;
                }
            }
        } catch (IOException killed) {
            // It is treated as the end of the stream.
        }
        events.add(new End());
    }

    private synchronized boolean accept(byte[] buffer, int count, long nanos) {
        for (int index = 0; index < count; index++) {
            if (buffer[index] == '\n') {
                endLine(nanos);
            } else {
                line.append((char) (buffer[index] & 0xFF));
            }
        }
        if (line.length() > 2L * longestReply) {
            line.delete(KEPT_CHARACTERS, line.length() - longestReply);
        }
        bytesLeft -= count;
        return bytesLeft >= 0;
    }

    private void endLine(long nanos) {
        String text = new String(line.toString().getBytes(ISO_8859_1), UTF_8);
        line.setLength(0);
        int at = mark == null ? -1 : text.indexOf(mark);
        String printed = at < 0 ? text : text.substring(0, at);
        if (!printed.isBlank() && !printed.startsWith("WARNING: Using incubator")) {
            lastLines.add(printed);
            if (lastLines.size() > KEPT_LINES) {
                lastLines.remove();
            }
        }
        if (mark != null && at >= 0) {
            events.add(new Answer(text.substring(at + mark.length()), (nanos - askedAt) / 1e9));
            mark = null;
        }
    }
}
