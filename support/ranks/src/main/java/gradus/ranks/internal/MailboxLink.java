package gradus.ranks.internal;

import gradus.platform.MappedFile;
import gradus.platform.Signals;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.file.Path;
import org.apache.commons.io.function.Uncheck;

/**
 * Small messages between processes, through a mapped file with one box for each sender and receiver. A box knows no
 * tags, so two ranks must receive in the order in which they send, as collectives do.
 */
public final class MailboxLink implements Link {
    // A box: the messages put in so far, those taken out, the length of the one that is in it, and its bytes.
    private static final int PUT = 0;
    private static final int TAKEN = 8;
    private static final int LENGTH = 16;
    private static final int PAYLOAD = 24;
    private static final int BOX_BYTES = 256;

    private final int rank;
    private final int size;
    private final MemorySegment boxes;
    private final long[] sends;
    private final long[] receives;

    public MailboxLink(Path file, int rank, int size) {
        this.rank = rank;
        this.size = size;
        sends = new long[size];
        receives = new long[size];
        Uncheck.run(file.toFile()::createNewFile);
        boxes = Uncheck.get(() -> MappedFile.map(file, box(size, 0), Arena.ofAuto()));
    }

    @Override
    public long pieceBytes() {
        return BOX_BYTES - PAYLOAD;
    }

    @Override
    public Transfer send(MemorySegment data, int to, int tag) {
        long box = box(rank, to), number = sends[to]++;
        return () -> {
            if (Signals.published(boxes, box + TAKEN) != number) {
                return Transfer.PENDING;
            }
            boxes.set(ValueLayout.JAVA_LONG, box + LENGTH, data.byteSize());
            MemorySegment.copy(data, 0, boxes, box + PAYLOAD, data.byteSize());
            Signals.publish(boxes, box + PUT, number + 1);
            return data.byteSize();
        };
    }

    @Override
    public Transfer receive(MemorySegment data, int from, int tag) {
        long box = box(from, rank), number = receives[from]++;
        return () -> {
            if (Signals.published(boxes, box + PUT) != number + 1) {
                return Transfer.PENDING;
            }
            long bytes = boxes.get(ValueLayout.JAVA_LONG, box + LENGTH);
            MemorySegment.copy(boxes, box + PAYLOAD, data, 0, Math.min(bytes, data.byteSize()));
            Signals.publish(boxes, box + TAKEN, number + 1);
            return bytes;
        };
    }

    private long box(int from, int to) {
        return ((long) from * size + to) * BOX_BYTES;
    }
}
