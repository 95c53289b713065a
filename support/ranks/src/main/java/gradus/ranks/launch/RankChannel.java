package gradus.ranks.launch;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import gradus.core.RunFailedException;
import java.io.EOFException;
import java.io.IOException;
import java.io.Serializable;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.channels.ByteChannel;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.commons.lang3.SerializationException;
import org.apache.commons.lang3.SerializationUtils;
import org.jspecify.annotations.Nullable;

/** A buffered stream each way between the caller and one rank. A read first sends what was written. */
final class RankChannel {
    static final int DATA_BYTES = 128 << 10;
    static final int STATUS_BYTES = 4 << 10;

    /** Comes before each reply. Anything else there shows that the two ends disagreed about a length. */
    private static final long REPLY_MARK = 0x5245_504c_592d_2d2dL;

    private static final long SERIALIZED = -1;
    private static final int RECENT_ORDERS = 16;

    /** The two channels of a rank. Reports have their own, so that they never queue behind a matrix. */
    record Pair(RankChannel data, RankChannel status) {
        static Pair over(ByteChannel data, ByteChannel status) {
            return new Pair(new RankChannel(data, DATA_BYTES), new RankChannel(status, STATUS_BYTES));
        }
    }

    /** One rank's answer to an order, and its seconds in each phase. */
    record Reply(@Nullable Object value, Map<String, Double> phases) {}

    /** The other end has closed the channel, or died. */
    static final class ClosedException extends RuntimeException {
        ClosedException(IOException cause) {
            super(cause);
        }
    }

    private final ByteChannel stream;
    private final ByteBuffer in;
    private final ByteBuffer out;

    /** Both ends remember the latest orders. Serializing one again would show in the time of a short call. */
    private final List<Order> recent = new ArrayList<>();

    RankChannel(ByteChannel stream, int bufferBytes) {
        this.stream = stream;
        this.in = ByteBuffer.allocateDirect(bufferBytes).limit(0);
        this.out = ByteBuffer.allocateDirect(bufferBytes);
    }

    void writeOrder(Order order) {
        int known = recent.indexOf(order);
        writeLong(known);
        if (known < 0) {
            writeObject(remember(order));
        }
    }

    Order readOrder() {
        int known = (int) readLong();
        return known < 0 ? remember((Order) requireNonNull(readObject())) : recent.get(known);
    }

    void writeReply(Reply reply) {
        writeLong(REPLY_MARK);
        writeObject(reply.value);
        writeLong(reply.phases.size());
        reply.phases.forEach((phase, seconds) -> {
            writeText(phase);
            writeLong(Double.doubleToLongBits(seconds));
        });
        flush();
    }

    Reply readReply() {
        if (readLong() != REPLY_MARK) {
            throw new IllegalStateException("a rank sent more memory than the caller received");
        }
        Reply reply = new Reply(readObject(), new LinkedHashMap<>());
        for (long left = readLong(); left > 0; left--) {
            reply.phases.put(readText(), Double.longBitsToDouble(readLong()));
        }
        return reply;
    }

    void write(MemorySegment data) {
        for (long done = 0; done < data.byteSize(); ) {
            if (!out.hasRemaining()) {
                flush();
            }
            int bytes = (int) Math.min(out.remaining(), data.byteSize() - done);
            MemorySegment.copy(data, done, MemorySegment.ofBuffer(out), 0, bytes);
            out.position(out.position() + bytes);
            done += bytes;
        }
    }

    /** Fills {@code data}. */
    void read(MemorySegment data) {
        flush();
        for (long done = 0; done < data.byteSize(); ) {
            if (!in.hasRemaining()) {
                refill();
            }
            int bytes = (int) Math.min(in.remaining(), data.byteSize() - done);
            MemorySegment.copy(MemorySegment.ofBuffer(in), 0, data, done, bytes);
            in.position(in.position() + bytes);
            done += bytes;
        }
    }

    void writeLong(long value) {
        if (out.remaining() < Long.BYTES) {
            flush();
        }
        out.putLong(value);
    }

    long readLong() {
        flush();
        while (in.remaining() < Long.BYTES) {
            refill();
        }
        return in.getLong();
    }

    void writeText(String text) {
        writeBytes(text.getBytes(UTF_8));
    }

    String readText() {
        return new String(readBytes(), UTF_8);
    }

    /** Only the processes of this job can reach its channels, so what they send can be trusted. */
    void writeObject(@Nullable Object value) {
        if (value instanceof long[] numbers) { // The reply to a timed call, for which serializing is too slow.
            writeLong(numbers.length);
            write(MemorySegment.ofArray(numbers));
        } else {
            writeLong(SERIALIZED);
            writeBytes(value == null ? new byte[0] : SerializationUtils.serialize((Serializable) value));
        }
    }

    @Nullable
    Object readObject() {
        long length = readLong();
        if (length != SERIALIZED) {
            long[] numbers = new long[Math.toIntExact(length)];
            read(MemorySegment.ofArray(numbers));
            return numbers;
        }
        byte[] bytes = readBytes();
        try {
            return bytes.length == 0 ? null : SerializationUtils.deserialize(bytes);
        } catch (SerializationException e) {
            throw new RunFailedException(
                    "A message from another JVM cannot be read (" + e.getCause()
                            + "). Install the same Gradus on every host.",
                    e);
        }
    }

    void flush() {
        try {
            for (out.flip(); out.hasRemaining(); ) {
                stream.write(out);
            }
        } catch (IOException e) {
            throw new ClosedException(e);
        } finally {
            out.clear();
        }
    }

    void close() {
        try {
            stream.close();
        } catch (IOException alreadyBroken) {
            // The other end is gone, which is all that closing has to achieve.
        }
    }

    private Order remember(Order order) {
        if (recent.size() == RECENT_ORDERS) {
            recent.removeFirst();
        }
        recent.add(order);
        return order;
    }

    private void writeBytes(byte[] bytes) {
        writeLong(bytes.length);
        write(MemorySegment.ofArray(bytes));
    }

    private byte[] readBytes() {
        byte[] bytes = new byte[Math.toIntExact(readLong())];
        read(MemorySegment.ofArray(bytes));
        return bytes;
    }

    private void refill() {
        try {
            if (stream.read(in.compact()) < 0) {
                throw new EOFException();
            }
        } catch (IOException e) {
            throw new ClosedException(e);
        } finally {
            in.flip();
        }
    }
}
