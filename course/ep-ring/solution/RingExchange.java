package assignment;

import gradus.course.Exchange;
import gradus.course.SharedMemory;
import java.util.Arrays;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/**
 * Dispatch and combine through small rings. The ranks exchange counts first, which fixes every row's place, so rows may
 * then arrive in any order of sources. Combine runs the same lists backwards.
 */
public final class RingExchange implements Exchange {
    private final Layer layer;
    private final SharedMemory memory;
    private final int ranks, hidden, topK;
    private final Channel[] channels;

    // What combine needs to know of dispatch, by peer.
    private final int[][] tokensFor;
    private final int[] rowsTo, rowsFrom, firstRowFrom;

    public RingExchange(Layer layer, SharedMemory memory) {
        this.layer = layer;
        this.memory = memory;
        ranks = layer.ranks();
        hidden = layer.hidden();
        topK = layer.topK();
        channels = new Channel[ranks];
        Arrays.setAll(channels, peer -> new Channel(memory, peer));
        tokensFor = new int[ranks][];
        rowsTo = new int[ranks];
        rowsFrom = new int[ranks];
        firstRowFrom = new int[ranks + 1];
    }

    @Override
    public int dispatch(int tokens, Tokens mine, Tokens received) {
        Arrays.setAll(tokensFor, peer -> tokensBoundFor(peer, tokens, mine.experts()));
        Arrays.setAll(rowsTo, peer -> tokensFor[peer].length);
        exchangeCounts();
        pump(
                rowsTo,
                peer -> (i, slots, at) -> pack(mine, tokensFor[peer][i], slots, at),
                rowsFrom,
                peer -> (i, slots, at) -> unpack(slots, at, received, firstRowFrom[peer] + i));
        return firstRowFrom[ranks];
    }

    @Override
    public void combine(float[] results, float[] out) {
        Arrays.fill(out, 0f);
        pump(
                rowsFrom,
                peer -> (i, slots, at) ->
                        System.arraycopy(results, (firstRowFrom[peer] + i) * hidden, slots, at, hidden),
                rowsTo,
                peer -> (i, slots, at) -> addRow(slots, at, out, tokensFor[peer][i] * hidden));
    }

    /** Moves whatever can move, on every ring in turn. A rank never waits for one ring alone, so none can deadlock. */
    private void pump(
            int[] toSend, IntFunction<Channel.Mover> writer, int[] toReceive, IntFunction<Channel.Mover> reader) {
        int[] sent = new int[ranks], received = new int[ranks];
        while (!Arrays.equals(sent, toSend) || !Arrays.equals(received, toReceive)) {
            int moved = 0;
            for (int peer = 0; peer < ranks; peer++) {
                int out = channels[peer].send(sent[peer], toSend[peer], writer.apply(peer));
                int in = channels[peer].receive(received[peer], toReceive[peer], reader.apply(peer));
                sent[peer] += out;
                received[peer] += in;
                moved += out + in;
            }
            if (moved == 0) {
                memory.idle();
            }
        }
    }

    /** One message to every rank, even to say that nothing will follow. A float holds a count below 2²⁴ exactly. */
    private void exchangeCounts() {
        int[] one = new int[ranks];
        Arrays.fill(one, 1);
        pump(
                one,
                peer -> (_, slots, at) -> slots[at] = rowsTo[peer],
                one,
                peer -> (_, slots, at) -> rowsFrom[peer] = (int) slots[at]);
        for (int peer = 0; peer < ranks; peer++) {
            firstRowFrom[peer + 1] = firstRowFrom[peer] + rowsFrom[peer];
        }
    }

    private int[] tokensBoundFor(int peer, int tokens, int[] experts) {
        return IntStream.range(0, tokens)
                .filter(token -> goesTo(peer, token, experts))
                .toArray();
    }

    private boolean goesTo(int peer, int token, int[] experts) {
        for (int slot = 0; slot < topK; slot++) {
            if (layer.rankOf(experts[token * topK + slot]) == peer) {
                return true;
            }
        }
        return false;
    }

    private void pack(Tokens mine, int token, float[] slots, int at) {
        System.arraycopy(mine.values(), token * hidden, slots, at, hidden);
        for (int slot = 0; slot < topK; slot++) {
            slots[at + hidden + slot] = mine.experts()[token * topK + slot];
            slots[at + hidden + topK + slot] = mine.weights()[token * topK + slot];
        }
    }

    private void unpack(float[] slots, int at, Tokens received, int row) {
        System.arraycopy(slots, at, received.values(), row * hidden, hidden);
        for (int slot = 0; slot < topK; slot++) {
            int expert = (int) slots[at + hidden + slot];
            boolean here = layer.rankOf(expert) == memory.rank();
            received.experts()[row * topK + slot] = here ? layer.localId(expert) : -1;
            received.weights()[row * topK + slot] = here ? slots[at + hidden + topK + slot] : 0;
        }
    }

    private void addRow(float[] slots, int from, float[] out, int to) {
        for (int j = 0; j < hidden; j++) {
            out[to + j] += slots[from + j];
        }
    }
}
