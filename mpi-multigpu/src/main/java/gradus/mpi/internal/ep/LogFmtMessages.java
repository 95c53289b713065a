package gradus.mpi.internal.ep;

import static java.lang.foreign.MemorySegment.ofArray;

import gradus.core.ep.LogFmt;
import gradus.core.ep.Rows;
import gradus.ranks.comm.Collectives;
import gradus.ranks.comm.Comm;
import gradus.ranks.comm.Parts;
import java.lang.foreign.MemorySegment;
import java.util.function.IntFunction;

/** An all-to-all of rows in LogFMT. A row's length then depends on its values, so the lengths go first. */
public final class LogFmtMessages {
    private final Comm world;
    private final RowProcessor processor;
    private final MemorySegment outgoing;
    private final MemorySegment incoming;

    public LogFmtMessages(Comm world, RowProcessor processor, int mostSent, int mostReceived) {
        this.world = world;
        this.processor = processor;
        outgoing = processor.staging(mostSent * LogFmt.maxBytes(processor.hidden));
        incoming = processor.staging(mostReceived * LogFmt.maxBytes(processor.hidden));
    }

    public void allToAll(Rows from, Parts out, Rows into, Parts in) {
        int[] mine = processor.encode(from.slice(0, out.total()), outgoing), theirs = new int[in.total()];
        Collectives.startAllToAll(world, out.of(ofArray(mine), Integer.BYTES), in.of(ofArray(theirs), Integer.BYTES))
                .await();
        long[] sent = RowProcessor.starts(mine), received = RowProcessor.starts(theirs);
        Collectives.startAllToAll(world, byRank(outgoing, sent, out), byRank(incoming, received, in))
                .await();
        processor.decode(incoming, received, into.slice(0, in.total()));
    }

    private static IntFunction<MemorySegment> byRank(MemorySegment messages, long[] starts, Parts rows) {
        return rank -> {
            int first = rows.starts()[rank];
            return messages.asSlice(starts[first], starts[first + rows.count(rank)] - starts[first]);
        };
    }
}
