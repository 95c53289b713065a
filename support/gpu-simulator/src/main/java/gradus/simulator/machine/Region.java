package gradus.simulator.machine;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;

import gradus.simulator.ptx.Space;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * One allocation, or one variable in shared or local memory. Regions lie far apart, so that an index which is out of
 * bounds can never land in a neighbour.
 */
public final class Region {
    /** The device of pinned memory. */
    static final int HOST = -1;

    /** What new memory holds: a NaN, and an absurd index. */
    private static final int GARBAGE = 0x7fc0dead;

    final String name;
    final Space space;
    final int device;

    /** The generic address of the first byte. */
    final long start;

    final int bytes;

    /** A local variable has a copy for each lane, this far apart. Zero for any other region. */
    final int lanePitch;

    private final int @Nullable [] words;
    private final MemorySegment memory;

    /** For each word, zero if it has a value, or else why it has none: see {@link Undefined}. */
    private int @Nullable [] undefined;

    private int undefinedWords;

    Region(String name, Space space, int device, long start, int bytes) {
        this.name = name;
        this.space = space;
        this.device = device;
        this.start = start;
        this.bytes = bytes;
        int length = Math.ceilDiv(bytes, Integer.BYTES);
        lanePitch = space == Space.LOCAL ? length * Integer.BYTES : 0;
        words = new int[space == Space.LOCAL ? length * Warp.LANES : length];
        Arrays.fill(words, GARBAGE);
        memory = MemorySegment.ofArray(words);
    }

    Region(MemorySegment host) {
        name = "pinned host memory";
        space = Space.GLOBAL;
        device = HOST;
        start = host.address();
        bytes = Math.toIntExact(host.byteSize());
        lanePitch = 0;
        words = null;
        memory = host;
    }

    public Space space() {
        return space;
    }

    MemorySegment memory() {
        return memory;
    }

    boolean holds(long address, long length) {
        return address >= start && address - start <= bytes - length;
    }

    /** Reads 1, 2, 4 or 8 aligned bytes into the low bits of a long. */
    public long read(int offset, int size) {
        if (size < Integer.BYTES) {
            return (memory.get(JAVA_BYTE, offset) & 0xff) | (size == 1 ? 0 : memory.get(JAVA_BYTE, offset + 1) << 8);
        }
        return size == Integer.BYTES ? word(offset) : (word(offset) & 0xffffffffL) | (long) word(offset + 4) << 32;
    }

    /** Reads one word for each of a warp's lanes, if the region is on a device and has no garbage. Says if it did. */
    public boolean readWords(int[] offsets, int skip, long[] registers, int to) {
        if (words == null || undefinedWords > 0) {
            return false;
        }
        for (int lane = 0; lane < Warp.LANES; lane++) {
            registers[to + lane] = Integer.toUnsignedLong(words[(offsets[lane] + skip) >> 2]);
        }
        return true;
    }

    /** Writes the low 1, 2, 4 or 8 bytes of a value, and says whether that changed the memory. */
    public boolean write(int offset, int size, long value) {
        boolean changes = (read(offset, size) ^ value) << (Long.SIZE - Byte.SIZE * size) != 0;
        if (size < Integer.BYTES) {
            for (int i = 0; i < size; i++) {
                memory.set(JAVA_BYTE, offset + i, (byte) (value >> (8 * i)));
            }
        } else {
            for (int i = 0; i < size; i += Integer.BYTES) {
                setWord(offset + i, (int) (value >> (8 * i)));
            }
        }
        return changes;
    }

    /** Why the word at this offset has no value, or zero if it has one. */
    public int undefined(int offset) {
        return undefined == null ? 0 : undefined[offset >> 2];
    }

    public void setUndefined(int offset, int size, int why) {
        if (undefined == null && why != 0) {
            undefined = new int[(int) memory.byteSize() / Integer.BYTES];
        }
        for (int at = offset; undefined != null && at < offset + size; at += Integer.BYTES) {
            undefinedWords += (why != 0 ? 1 : 0) - (undefined[at >> 2] != 0 ? 1 : 0);
            undefined[at >> 2] = why;
        }
    }

    private int word(int offset) {
        return words != null ? words[offset >> 2] : memory.get(JAVA_INT_UNALIGNED, offset);
    }

    private void setWord(int offset, int value) {
        if (words != null) {
            words[offset >> 2] = value;
        } else {
            memory.set(JAVA_INT_UNALIGNED, offset, value);
        }
    }
}
