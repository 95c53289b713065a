package gradus.grading.sandbox;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import gradus.grading.child.ChildLoop;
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

/** Reads all that a child prints, in bounded memory: picks out the awaited reply, and keeps the last other lines. */
final class Transcript {
    private static final int KEPT_LINES = 8;
    private static final int KEPT_CHARACTERS = 300;

    sealed interface Event {}

    /** {@code nanos} is when it arrived. */
    record Answer(String text, long nanos) implements Event {}

    record Silence() implements Event {}

    record Flood() implements Event {}

    record End() implements Event {}

    private final BlockingQueue<Event> events = new LinkedBlockingQueue<>();
    private final Deque<String> lastLines = new ArrayDeque<>();
    private final long limit;

    /** One character for each byte, since a read can end within a character. */
    private final StringBuilder line = new StringBuilder();

    private @Nullable String mark;
    private long bytes;

    Transcript(InputStream output, long limit) {
        this.limit = limit + ChildLoop.LONGEST_REPLY;
        Thread.ofPlatform().daemon().name("gradus-transcript").start(() -> read(output));
    }

    /** A child's text must not move the cursor or recolour a terminal. */
    static String printable(String text) {
        return text.substring(0, Math.min(text.length(), KEPT_CHARACTERS))
                .replaceAll("[\\p{Cc}\\p{Cf}\\p{Cs}]", " ")
                .stripTrailing();
    }

    synchronized void expect(String newMark) {
        mark = newMark;
        bytes = 0;
    }

    Event next(Duration wait) throws InterruptedException {
        Event event = Objects.requireNonNullElse(events.poll(wait.toNanos(), TimeUnit.NANOSECONDS), new Silence());
        if (event instanceof End || event instanceof Flood) {
            events.add(event); // It holds for every later request too.
        }
        return event;
    }

    synchronized List<String> takeLastLines() {
        List<String> lines = lastLines.stream().map(Transcript::printable).toList();
        lastLines.clear();
        return lines;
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
            // The same news as the end of the stream.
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
        if (line.length() > 2 * ChildLoop.LONGEST_REPLY) {
            line.delete(KEPT_CHARACTERS, line.length() - ChildLoop.LONGEST_REPLY);
        }
        bytes += count;
        return bytes <= limit;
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
            events.add(new Answer(text.substring(at + mark.length()), nanos));
            mark = null;
        }
    }
}
