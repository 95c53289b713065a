package gradus.simulator.machine;

import gradus.simulator.ptx.Space;

/**
 * The layout of the address space. Every region starts in the middle of a window of its own, so that an address just
 * outside it still shows which region was meant. Pinned memory has its true address, which lies below all of these.
 */
public final class Addresses {
    static final long DEVICE = 1L << 56;
    static final long LOCAL = 1L << 61;
    static final long SHARED = 1L << 62;

    /** Wide enough for any 32-bit index of 8-byte elements. */
    private static final int DEVICE_WINDOW_BITS = 36;

    private static final int SHARED_WINDOW_BITS = 20;
    private static final int LOCAL_WINDOW_BITS = 22;
    private static final int FRAME_BITS = 40;

    private Addresses() {}

    /** What {@code cvta} adds to an address in this space to make it generic. */
    public static long genericOffset(Space space) {
        return space == Space.SHARED ? SHARED : space == Space.LOCAL ? LOCAL : 0;
    }

    public static Space spaceOf(long generic) {
        return generic >= SHARED ? Space.SHARED : generic >= LOCAL ? Space.LOCAL : Space.GLOBAL;
    }

    static long ofAllocation(long number) {
        return DEVICE + middle(number, DEVICE_WINDOW_BITS);
    }

    static long allocationAt(long generic) {
        return (generic - DEVICE) >> DEVICE_WINDOW_BITS;
    }

    /** An address in the shared space, which has 32 bits. */
    public static long ofSharedVariable(int number) {
        return middle(number, SHARED_WINDOW_BITS);
    }

    static long sharedVariableAt(long generic) {
        return (generic - SHARED) >> SHARED_WINDOW_BITS;
    }

    /** A local variable's distance from the start of its frame. */
    public static long ofLocalVariable(int number) {
        return middle(number, LOCAL_WINDOW_BITS);
    }

    static int localVariableAt(long generic) {
        return (int) ((generic & ((1L << FRAME_BITS) - 1)) >> LOCAL_WINDOW_BITS);
    }

    /** The start of the frame at this depth of calls, in the local space. */
    static long ofFrame(int depth) {
        return (long) depth << FRAME_BITS;
    }

    static long frameAt(long generic) {
        return (generic - LOCAL) >> FRAME_BITS;
    }

    private static long middle(long window, int bits) {
        return (window << bits) + (1L << (bits - 1));
    }
}
