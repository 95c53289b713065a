package gradus.epcomm;

import static java.lang.foreign.ValueLayout.JAVA_INT;

import gradus.core.ep.Lease;
import gradus.core.ep.LogFmt;
import gradus.core.ep.Placement;
import gradus.core.ep.Routing;
import gradus.core.ep.RowFormat;
import gradus.core.ep.RowKernels;
import gradus.core.ep.RowSum;
import gradus.core.ep.Rows;
import gradus.epcomm.ResultSlots.Loan;
import gradus.epcomm.channel.Window;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.BitSet;
import java.util.function.Supplier;

/**
 * Low-latency mode, for the small batches of decoding. Slots are reserved for the worst case, so a call needs no
 * layout, no counts and no flow control: a rank fills its slots, signals once, and its peers fetch what is theirs.
 *
 * <p>The slots exist twice, and no call uses the half of the call before it. A peer's signal for call n + 1 proves that
 * it has finished reading call n, so call n + 2 may overwrite that half and nothing is ever acknowledged.
 */
public final class LowLatency {
    /** The field of dispatch's message. */
    private static final int TOKENS = 0;

    /** The field of combine's message: the half of its result slots that the sender has used. */
    private static final int HALF = 0;

    /** In place of a first row in combine's message: the sender never got the receiver's tokens. */
    private static final int NO_ROWS = -1;

    private final Window window;
    private final EpConfig config;
    private final Placement placement;
    private final Checks checks;
    private final SignalExchange exchange;
    private final Peers peers;
    private final RowKernels kernels;
    private final RowSum sum;
    private final LogFmt logFmt;
    private final GrowingBuffer[] packed = {new GrowingBuffer(), new GrowingBuffer()};
    private final GrowingBuffer decoded = new GrowingBuffer();
    private final GrowingBuffer gathered = new GrowingBuffer();
    private final Lease[] leases = {new Lease(), new Lease()};
    private final ResultSlots resultSlots;
    private final long[] rowsPerExpert;
    private int turn;

    /** Kept between calls: fresh heap memory costs page faults, and one late rank holds up all. */
    private int[] peerIds = new int[0];

    LowLatency(Window window, EpConfig config, SignalExchange exchange, RowKernels kernels) {
        this.window = window;
        this.config = config;
        this.exchange = exchange;
        this.kernels = kernels;
        placement = config.placement();
        checks = new Checks(window.rank(), config);
        peers = exchange.peers;
        resultSlots = new ResultSlots(exchange, checks);
        sum = kernels.newSum(config.hidden());
        logFmt = kernels.newLogFmt(config.hidden());
        rowsPerExpert = new long[placement.localExperts()];
    }

    /** Sends BF16 tokens to their experts, casting them to {@code format} on the way. */
    public ExpertRows dispatch(Rows x, Routing routing, RowFormat format) {
        try (var _ = exchange.enter()) {
            return startDispatch(x, routing, format).receive();
        }
    }

    /**
     * Only sends, and never waits, so that the caller can compute until it runs the hook. {@code x} is free at once.
     */
    public Hook<ExpertRows> startDispatch(Rows x, Routing routing, RowFormat format) {
        try (var _ = exchange.enter()) {
            checks.routing(routing, config.lowLatencyTokens(), "lowLatencyTokens");
            checks.bf16("x", x, routing.tokens());

            int half = (int) (exchange.number() + 1) & 1;
            kernels.cast(x, tokenSlots(window.rank(), half, format).slice(0, x.count()));
            int[] ids = routing.experts();
            MemorySegment.copy(ids, 0, window.local(), JAVA_INT, config.map.expertIds.at(half), ids.length);
            for (int peer = 0; peer < config.ranks; peer++) {
                exchange.setField(peer, TOKENS, x.count());
            }
            exchange.post(Phase.LOW_LATENCY_DISPATCH, SignalExchange.subject(0, format));
            return hook(() -> {
                turn ^= 1;
                leases[turn].end("only the last two dispatches keep theirs. Copy rows that must last longer.");
                leases[turn] = new Lease();
                ExpertRows received = readConsistently(() -> pack(half, routing, format));
                Arrays.setAll(rowsPerExpert, local -> rowsPerExpert[local] + received.tokensFor(local));
                return received;
            });
        }
    }

    /**
     * BF16 rows in this batch's result slots. If the experts write their results here, its combine copies nothing. Two
     * batches can hold such rows at once. They last until their combine begins, so ask again for each combine.
     */
    public Rows combineBuffer(ExpertRows handle) {
        try (var _ = exchange.enter()) {
            requireOurs(handle);
            if (config.logFmt) {
                throw checks.refusal(
                        "LogFMT must rewrite the rows, so it has no zero-copy buffer. Use rows of your own.");
            }
            Loan loan = resultSlots.borrow(handle);
            return resultSlots(loan.half(), handle.count()).lent(loan.lease());
        }
    }

    /**
     * Returns a result for each received row to its token, and writes the token's sum to {@code out}, weighted by the
     * routing that was dispatched: slots ascending, in float32, rounded once. A masked rank's experts drop out of the
     * sum.
     */
    public void combine(ExpertRows handle, Rows results, Rows out) {
        try (var _ = exchange.enter()) {
            startCombine(handle, results, out).receive();
        }
    }

    /** Only sends, and never waits. The hook fills {@code out} and returns it. */
    public Hook<Rows> startCombine(ExpertRows handle, Rows results, Rows out) {
        try (var _ = exchange.enter()) {
            requireOurs(handle);
            checks.bf16("results", results, handle.count());
            results.lease().require();
            checks.bf16("out", out, handle.sent.tokens());
            checks.apart("out", out, "the shared memory", window.local());

            Loan loan = resultSlots.borrow(handle);
            stage(results, resultSlots(loan.half(), results.count()));
            for (int peer = 0; peer < config.ranks; peer++) {
                exchange.setField(peer, HALF, loan.half());
                boolean heard = handle.packing.heard.get(peer);
                for (int local = 0; local < placement.localExperts(); local++) {
                    exchange.setForExpert(peer, local, heard ? handle.packing.firstRow(local, peer) : NO_ROWS);
                }
            }
            exchange.post(Phase.LOW_LATENCY_COMBINE, handle.id);
            resultSlots.sent(loan);
            return hook(() -> readConsistently(() -> reduce(handle.sent, out)));
        }
    }

    /** By local expert: the rows received in all low-latency dispatches so far. */
    public long[] rowsPerExpert() {
        return rowsPerExpert.clone();
    }

    /** By rank: the nanoseconds spent waiting for it in all low-latency calls so far. */
    public long[] waitNanos() {
        return exchange.waitNanos.clone();
    }

    /** The ranks that this one neither sends to nor waits for, ascending. */
    public int[] masked() {
        return peers.masked();
    }

    /**
     * Masks a peer without waiting for its timeout, or takes it back. A masked peer that is alive masks this rank in
     * turn. To rejoin, both must have made the same number of calls, and both must unmask before either makes another.
     */
    public void setMasked(int peer, boolean masked) {
        try (var _ = exchange.enter()) {
            if (!config.masking) {
                throw checks.refusal("masking is off. Set masking(true).");
            }
            if (peer < 0 || peer >= config.ranks || peer == window.rank()) {
                throw checks.refusal("only another of the " + config.ranks + " ranks can be masked, not " + peer + ".");
            }
            peers.setMasked(peer, masked);
        }
    }

    void free() {
        for (int half = 0; half < 2; half++) {
            leases[half].end(EpBuffer.CLOSED);
            resultSlots.end(half, EpBuffer.CLOSED);
            packed[half].close();
        }
        decoded.close();
        gathered.close();
    }

    private ExpertRows pack(int half, Routing sent, RowFormat format) {
        int[] firstId = new int[config.ranks + 1];
        Rows[] slots = new Rows[config.ranks];
        BitSet heard = new BitSet();
        for (int peer = 0; peer < config.ranks; peer++) {
            heard.set(peer, !peers.isMasked(peer));
            int count = heard.get(peer) ? (int) exchange.field(peer, TOKENS) * config.topK() : 0;
            firstId[peer + 1] = firstId[peer] + count;
            if (peerIds.length < firstId[peer + 1]) {
                peerIds = Arrays.copyOf(peerIds, Math.max(firstId[peer + 1], 2 * peerIds.length));
            }
            MemorySegment.copy(
                    window.memoryOf(peer), JAVA_INT, config.map.expertIds.at(half), peerIds, firstId[peer], count);
            slots[peer] = tokenSlots(peer, half, format);
        }
        Packing packing = new Packing(window.rank(), config, peerIds, firstId, heard);
        Rows rows = packed[turn].rows(packing.copyOrder.length, config.hidden(), format);
        // Streaming stores need consecutive rows. Otherwise a token's copies are made together, while it is in the
        // cache.
        boolean streams = config.streams(rows.memory().byteSize());
        LineWriter inbox = new LineWriter(Mover.Lines.of(rows), streams ? gathered : null);
        for (int i = 0; i < rows.count(); i++) {
            int row = streams ? i : packing.copyOrder[i];
            Rows source = slots[packing.sourceRanks[row]];
            inbox.put(row, source.memory(), source.offset(packing.sourceTokens[row]));
        }
        inbox.flush();
        return new ExpertRows(this, exchange.number(), sent, packing, rows.lent(leases[turn]));
    }

    private void stage(Rows results, Rows slots) {
        if (config.logFmt) {
            for (int row = 0; row < results.count(); row++) {
                logFmt.encode(results, row, slots.memory(), slots.offset(row));
            }
        } else if (results.memory().address() != slots.memory().address() || results.pitch() != slots.pitch()) {
            kernels.cast(results, slots);
        }
    }

    private Rows reduce(Routing sent, Rows out) {
        // An expert's rows from this rank are in token order, so counting finds each token's.
        long[] nextResult = new long[placement.experts()];
        Arrays.setAll(nextResult, this::firstResult);
        Rows plain = decoded.rows(config.logFmt ? config.topK() : 0, config.hidden(), RowFormat.BF16);
        for (int token = 0; token < sent.tokens(); token++) {
            for (int slot = 0; slot < sent.topK(); slot++) {
                int expert = sent.expert(token, slot);
                if (expert == Routing.NONE || nextResult[expert] == NO_ROWS) {
                    continue;
                }
                MemorySegment memory = window.memoryOf(placement.rankOf(expert));
                long offset = nextResult[expert];
                nextResult[expert] += config.map.resultPitch;
                if (config.logFmt) {
                    logFmt.decode(memory, offset, plain, slot);
                    sum.add(plain, slot, sent.weight(token, slot));
                } else {
                    sum.add(memory, offset, sent.weight(token, slot));
                }
            }
            sum.writeTo(out, token);
        }
        return out;
    }

    /** Where an expert's results for this rank begin in its rank's memory, or {@link #NO_ROWS}. */
    private long firstResult(int expert) {
        int peer = placement.rankOf(expert);
        int row = peers.isMasked(peer) ? NO_ROWS : exchange.forExpert(peer, placement.localId(expert));
        return row == NO_ROWS
                ? NO_ROWS
                : config.map.resultSlots.at(exchange.field(peer, HALF)) + row * config.map.resultPitch;
    }

    private <T> Hook<T> hook(Supplier<T> finish) {
        return new Hook<>(exchange.use, () -> {
            exchange.requireMember();
            return exchange.collective(() -> {
                exchange.await();
                return finish.get();
            });
        });
    }

    /** Reads the peers' slots, and again without any peer that stopped waiting for this rank meanwhile. */
    private <T> T readConsistently(Supplier<T> read) {
        T result = read.get();
        while (peers.maskPeersThatMaskedUs()) {
            result = read.get();
        }
        return result;
    }

    private Rows tokenSlots(int rank, int half, RowFormat format) {
        MemorySegment slots = config.map.tokenSlots.item(window.memoryOf(rank), half);
        return new Rows(slots, config.lowLatencyTokens(), config.hidden(), format, format.pitch(config.hidden()));
    }

    private Rows resultSlots(int half, int count) {
        MemorySegment slots = config.map.resultSlots.item(window.local(), half);
        return new Rows(slots, count, config.hidden(), RowFormat.BF16, config.map.resultPitch);
    }

    @SuppressWarnings("ReferenceEquality")
    private void requireOurs(ExpertRows handle) {
        checks.handle(handle.owner == this);
    }
}
