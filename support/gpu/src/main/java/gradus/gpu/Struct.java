package gradus.gpu;

import gradus.core.Ints;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** A kernel's argument of C++ struct type, whose pointers and long longs come before its ints. */
public final class Struct {
    /** A Java object that a kernel takes as a struct. */
    public interface Source {
        Struct toStruct();
    }

    private final ByteBuffer bytes;

    public Struct(long[] longs, int... ints) {
        bytes = ByteBuffer.allocate(Long.BYTES * longs.length + Integer.BYTES * Ints.roundUp(ints.length, 2));
        bytes.order(ByteOrder.LITTLE_ENDIAN).asLongBuffer().put(longs);
        bytes.position(Long.BYTES * longs.length).asIntBuffer().put(ints);
    }

    byte[] toBytes() {
        return bytes.array();
    }
}
