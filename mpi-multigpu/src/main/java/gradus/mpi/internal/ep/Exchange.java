package gradus.mpi.internal.ep;

import gradus.core.ep.EpOptions;
import gradus.core.ep.LogFmt;
import gradus.core.ep.RowFormat;
import gradus.core.ep.Rows;
import gradus.ranks.comm.Collectives;
import gradus.ranks.comm.Communicator;
import gradus.ranks.comm.Request;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The all-to-alls of dispatch and combine, among one group of ranks.
 *
 * <p>A message must be one run of bytes, and a peer's tokens are not. Packing them all before sending would write every
 * row to memory and read it back. So {@link #send} packs a chunk for each peer, and the next while that one travels: the
 * two staging buffers stay in the cache. Rows arrive in their final places, and go back from there with no packing.
 *
 * <p>No size can deadlock it. A rank starts all of a round's sends and receives before it waits for the round before, so
 * whoever is furthest behind has all that it waits for under way.
 */
final class Exchange {
    private static final int TAG = 0;

    private final Communicator group;
    private final Processor processor;
    private final int chunkRows;
    private final Rows[] chunks = new Rows[2];
    private final Rows returned;
    private final @Nullable Messages logFmt;

    private record Messages(MemorySegment outgoing, MemorySegment incoming) {}

    /** This rank sends at most {@code mostSent} rows, and receives at most {@code mostReceived}. */
    Exchange(Communicator group, Processor processor, EpOptions options, int mostSent, int mostReceived) {
        this.group = group;
        this.processor = processor;
        chunkRows = (int) Math.max(
                1,
                processor.messageBytes(Math.max(1, group.size() - 1))
                        / options.format().pitch(processor.hidden));
        int roundRows = (int) Math.min((group.size() - 1L) * chunkRows, mostSent);
        Arrays.setAll(chunks, _ -> processor.staging(roundRows, options.format()));
        if (options.logFmt()) {
            long longest = LogFmt.maxBytes(processor.hidden);
            logFmt = new Messages(processor.staging(mostReceived * longest), processor.staging(mostSent * longest));
            returned = processor.allocate(mostSent, RowFormat.BF16);
        } else {
            logFmt = null;
            returned = processor.staging(mostSent, RowFormat.BF16);
        }
    }

    static Request start(Communicator group, MemorySegment from, Parts out, MemorySegment into, Parts in, long pitch) {
        return Collectives.startAllToAll(
                group, peer -> out.slice(from, peer, pitch), peer -> in.slice(into, peer, pitch));
    }

    /** Each peer gets the rows of {@code x} that its part of {@code tokens} names. Theirs fill the parts of the inbox. */
    void send(Rows x, int[] tokens, Parts out, Rows inbox, Parts in) {
        int me = group.rank(), peers = group.size(), longest = Math.max(out.longest(), in.longest());
        int[] packed = new int[chunks[0].count()];
        Request previous = group.all(List.of());
        for (int done = 0, round = 0; done < longest; done += chunkRows, round++) {
            List<Request> requests = new ArrayList<>();
            int[] counts = new int[peers];
            int rows = 0;
            for (int peer = 0; peer < peers; peer++) {
                if (peer != me && done < in.count(peer)) {
                    requests.add(group.startReceive(chunk(inbox, in, peer, done).memory(), peer, TAG));
                }
                if (peer != me && done < out.count(peer)) {
                    counts[peer] = Math.min(chunkRows, out.count(peer) - done);
                    System.arraycopy(tokens, out.start(peer) + done, packed, rows, counts[peer]);
                    rows += counts[peer];
                }
            }

            Rows staging = chunks[round % 2].slice(0, rows);
            processor.gather(x, packed, staging);
            Parts messages = new Parts(counts);
            for (int step = 1; step < peers; step++) {
                int peer = (me + step) % peers;
                if (counts[peer] > 0) {
                    requests.add(group.startSend(messages.slice(staging.memory(), peer, staging.pitch()), peer, TAG));
                }
            }
            if (done < in.count(me)) { // A rank's own rows need no message.
                Rows own = chunk(inbox, in, me, done);
                int first = out.start(me) + done;
                processor.gather(x, Arrays.copyOfRange(tokens, first, first + own.count()), own);
            }

            previous.await();
            previous = group.all(requests);
        }
        previous.await();
    }

    /** Undoes {@link #send} for the results. Returns those that came back, in the order in which the rows were sent. */
    Rows sendBack(Rows results, Parts in, Parts out) {
        Rows back = returned.slice(0, out.total());
        if (logFmt == null) {
            start(group, results.memory(), in, back.memory(), out, back.pitch()).await();
            return back;
        }
        // A row's length depends on its values, so the lengths go first.
        int[] mine = processor.encode(results.slice(0, in.total()), logFmt.outgoing), theirs = new int[out.total()];
        start(group, MemorySegment.ofArray(mine), in, MemorySegment.ofArray(theirs), out, Integer.BYTES)
                .await();
        long[] sent = Processor.starts(mine), received = Processor.starts(theirs);
        Collectives.startAllToAll(
                        group,
                        peer -> messages(logFmt.outgoing, sent, in, peer),
                        peer -> messages(logFmt.incoming, received, out, peer))
                .await();
        processor.decode(logFmt.incoming, received, back);
        return back;
    }

    private Rows chunk(Rows rows, Parts parts, int peer, int done) {
        return rows.slice(parts.start(peer) + done, Math.min(chunkRows, parts.count(peer) - done));
    }

    private static MemorySegment messages(MemorySegment all, long[] starts, Parts rows, int peer) {
        long first = starts[rows.start(peer)];
        return all.asSlice(first, starts[rows.start(peer + 1)] - first);
    }
}
