package gradus.ranks.launch;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import gradus.ranks.comm.Comm;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.stream.Stream;

/** Has each rank keep an array from one call, and give it back in rows in the next. */
final class Echo {
    private static final int ROWS = 301;
    private static final int ROW_LONGS = 499;

    private Echo() {}

    static void verify(RankGroup<Comm> world) {
        RankGroup<MemorySegment> kept = world.create("allocate", _ -> Check.blank(ROWS * ROW_LONGS));
        kept.send("load", rank -> Stream.of(Check.pattern(rank, ROWS * ROW_LONGS)), Stream::of);
        List<MemorySegment> back = Stream.generate(() -> Check.blank(ROWS * ROW_LONGS))
                .limit(world.size())
                .toList();
        kept.receive(
                "fetch",
                array -> array.elements(MemoryLayout.sequenceLayout(ROW_LONGS, JAVA_LONG)),
                rank -> Stream.of(back.get(rank)));
        for (int rank = 0; rank < world.size(); rank++) {
            Check.same(back.get(rank), Check.pattern(rank, ROWS * ROW_LONGS));
        }
    }
}
