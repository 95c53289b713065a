package gradus.ranks.launch;

import gradus.ranks.comm.Communicator;
import java.lang.foreign.MemorySegment;

/** Keeps an array from one call, and gives it back in rows in the next. */
final class Echo implements RankProgram {
    private static final int ROWS = 301;
    private static final int ROW_LONGS = 499;

    private MemorySegment kept;

    @Override
    public void serve(Communicator world, RankChannel caller) {
        if (kept == null) {
            kept = Check.blank(ROWS * ROW_LONGS);
            caller.read(kept);
            return;
        }
        for (long row = 0; row < ROWS; row++) {
            caller.write(kept.asSlice(row * ROW_LONGS * Long.BYTES, ROW_LONGS * Long.BYTES));
        }
    }

    static void verify(RankGroup group) {
        group.call("load", (rank, channel) -> {
            channel.write(Check.pattern(rank, ROWS * ROW_LONGS));
            return true;
        });
        group.call("fetch", (rank, channel) -> {
            MemorySegment back = Check.blank(ROWS * ROW_LONGS);
            channel.read(back);
            Check.same(back, Check.pattern(rank, ROWS * ROW_LONGS));
            return true;
        });
    }
}
