package gradus.grading.child;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.management.ThreadMXBean;
import gradus.core.UnavailableException;
import gradus.platform.ChildJvm;
import gradus.platform.MappedFile;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.BlockingQueue;

/**
 * Answers the parent's requests. A request is a line of tab-separated fields on standard input: a random mark, the size
 * of the shared memory, and words. The reply is a line that starts with the mark, which sets it apart from whatever
 * else is printed. Bulk data goes through the shared memory. A child returns data, and never a time or a verdict.
 */
public final class ChildLoop {
    /** The shared memory, as a file in the working folder. Further processes may map it too. */
    public static final String EXCHANGE = "exchange";

    /** Requests that every child answers: with nothing, and with the bytes that its Java heap has handed out. */
    public static final String HELLO = "hello", ALLOCATED = "allocated";

    /** How a request ended. */
    public enum Status {
        OK,
        THREW,
        MISHAP,
        FATAL,
        STUCK,
        REFUSED,
        UNAVAILABLE
    }

    /** A pipe writes up to 4096 bytes in one piece, whoever else is printing. */
    public static final int LONGEST_REPLY = 4000;

    /** A child program. */
    @FunctionalInterface
    public interface Handler {
        /**
         * What it throws counts against the submission, except UnavailableException, which withholds the points. It
         * runs on the thread that called {@link #serve}. The answer is a line of up to 3,900 bytes.
         */
        String answer(List<String> words, MemorySegment exchange) throws Throwable;
    }

    /** The submission breaks its interface, or its own compiler refuses it. The first line is the reason. */
    public static final class Refusal extends RuntimeException {
        public Refusal(String lines) {
            super(lines);
        }
    }

    /** This input went wrong in a way that has words of its own, such as a deadlock. The first line is the reason. */
    public static final class Mishap extends RuntimeException {
        private final Status status;

        /** After a fatal one the child is of no more use, and the parent ends it. */
        public Mishap(String lines, boolean fatal) {
            this(lines, fatal ? Status.FATAL : Status.MISHAP);
        }

        private Mishap(String lines, Status status) {
            super(lines);
            this.status = status;
        }

        /** The scheduler has found that the threads will never finish. The parent ends the child. */
        public static Mishap stuck(String lines) {
            return new Mishap(lines, Status.STUCK);
        }
    }

    private ChildLoop() {}

    /** Never returns. Nothing of the submission may run before the first request, or its failure is the grader's. */
    public static void serve(Handler handler) throws IOException, InterruptedException {
        BlockingQueue<String> requests = ChildJvm.requests(
                () -> { // Even an endless loop ends with the parent.
                    ProcessHandle.current().descendants().forEach(ProcessHandle::destroyForcibly);
                    Runtime.getRuntime().halt(0);
                });
        OutputStream replies = new FileOutputStream(FileDescriptor.out);
        MemorySegment exchange = MemorySegment.NULL;
        while (true) {
            List<String> fields = List.of(requests.take().split("\t", -1));
            long size = Long.parseLong(fields.get(1));
            if (size != exchange.byteSize()) {
                exchange = MappedFile.map(Path.of(EXCHANGE), size, Arena.ofAuto());
            }
            String answer = attempt(handler, fields.subList(2, fields.size()), exchange);
            Thread.interrupted(); // A flag that the submission left set must not end this loop.
            byte[] line = (fields.getFirst() + answer.replace('\n', '\t')).getBytes(UTF_8);
            line = Arrays.copyOf(line, Math.min(line.length + 1, LONGEST_REPLY));
            line[line.length - 1] = '\n';
            replies.write(line);
        }
    }

    private static String attempt(Handler handler, List<String> words, MemorySegment exchange) {
        try {
            return Status.OK + " "
                    + switch (words.getFirst()) {
                        case HELLO -> "";
                        case ALLOCATED ->
                            String.valueOf(((ThreadMXBean) ManagementFactory.getThreadMXBean())
                                    .getTotalThreadAllocatedBytes());
                        default -> handler.answer(words, exchange);
                    };
        } catch (Mishap e) {
            return e.status + " " + e.getMessage();
        } catch (Refusal e) {
            return Status.REFUSED + " " + e.getMessage();
        } catch (UnavailableException e) {
            return Status.UNAVAILABLE + " " + e.getMessage();
        } catch (Throwable e) {
            return Status.THREW + " " + StudentCode.describe(e);
        }
    }
}
