package gradus.ranks.launch;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.EOFException;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.channels.ByteChannel;

/**
 * A private stream of bytes each way between the caller and one rank. It is buffered, so a block may go row by row,
 * and a read first sends what was written. The two ends must read exactly what the other wrote.
 */
public final class RankChannel {
    static final int DATA_BYTES = 128 << 10;
    static final int STATUS_BYTES = 4 << 10;

    /** The other end has closed the channel, or died. */
    static final class ClosedException extends RuntimeException {
        ClosedException(IOException cause) {
            super(cause);
        }
    }

    private final ByteChannel wire;
    private final ByteBuffer in;
    private final ByteBuffer out;

    RankChannel(ByteChannel wire, int bufferBytes) {
        this.wire = wire;
        this.in = ByteBuffer.allocateDirect(bufferBytes).limit(0);
        this.out = ByteBuffer.allocateDirect(bufferBytes);
    }

    public void write(MemorySegment data) {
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
    public void read(MemorySegment data) {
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

    public void writeLong(long value) {
        write(MemorySegment.ofArray(new long[] {value}));
    }

    public long readLong() {
        long[] value = new long[1];
        read(MemorySegment.ofArray(value));
        return value[0];
    }

    /** Reads what {@link #writeLong} wrote. */
    public int readInt() {
        return Math.toIntExact(readLong());
    }

    public void writeText(String text) {
        byte[] bytes = text.getBytes(UTF_8);
        writeLong(bytes.length);
        write(MemorySegment.ofArray(bytes));
    }

    public String readText() {
        byte[] bytes = new byte[readInt()];
        read(MemorySegment.ofArray(bytes));
        return new String(bytes, UTF_8);
    }

    void flush() {
        try {
            for (out.flip(); out.hasRemaining(); ) {
                wire.write(out);
            }
        } catch (IOException e) {
            throw new ClosedException(e);
        } finally {
            out.clear();
        }
    }

    void close() {
        try {
            wire.close();
        } catch (IOException alreadyBroken) {
            // The other end is gone, which is all that closing has to achieve.
        }
    }

    private void refill() {
        try {
            if (wire.read(in.clear()) < 0) {
                throw new EOFException();
            }
        } catch (IOException e) {
            throw new ClosedException(e);
        } finally {
            in.flip();
        }
    }
}
