package gradus.epcomm;

import gradus.core.ep.Plan;
import gradus.core.ep.Rows;
import java.util.List;

/**
 * A normal dispatch on the direct path, one step at a time, for a caller that makes each row just before it sends it.
 * {@link EpBuffer#reserve} has exchanged the counts. Now {@link #put} every trip of the {@link #plan}, then {@link
 * #signal}, then {@link #await}. The buffer refuses other calls until then.
 */
public final class Delivery {
    private final List<LineWriter> peers;
    private final SignalExchange exchange;
    private final Checks checks;
    private final Received received;
    private final Thread owner = Thread.currentThread();
    private final Plan plan;
    private final Rows rows;
    private final boolean[] sent;
    private int puts;
    private boolean signalled;
    private boolean finished;

    Delivery(DirectPath path, SignalExchange exchange, Checks checks, Received received) {
        this.exchange = exchange;
        this.checks = checks;
        this.received = received;
        plan = received.handle.route().toRows();
        rows = received.rows();
        peers = path.writersInto(Mover.Lines.of(rows), received.handle.route());
        sent = new boolean[plan.trips()];
        exchange.begin(Phase.ROWS);
    }

    /** Where this rank's tokens go. */
    public Plan plan() {
        return plan;
    }

    /** How many tokens to put between flushes, so that they are still in the cache when they are written. */
    public int blockTokens() {
        return LineWriter.block(rows.pitch());
    }

    /**
     * Sends a row to a trip's place in its rank's inbox. As with {@code MPI_Put}, it must not change before the flush.
     */
    public void put(int trip, Rows from, int row) {
        requireOwner();
        if (sent[trip] || from.format() != rows.format() || from.hidden() != rows.hidden()) {
            throw checks.refusal("trip " + trip + " needs one put, of a row in the format that was reserved.");
        }
        peers.get(plan.rank(trip)).put(plan.row(trip), from.memory(), from.offset(row));
        sent[trip] = true;
        puts++;
    }

    /** Writes the rows that have been put, if they are not written yet. */
    public void flush() {
        requireOwner();
        exchange.collective(() -> peers.forEach(LineWriter::flush));
    }

    /**
     * Flushes. Then a release store in every rank's memory: whoever sees it also sees all the rows that this rank has
     * put.
     */
    public void signal() {
        requireOwner();
        if (signalled || puts < sent.length) {
            throw checks.refusal("signal comes once, after every trip of the plan has been put.");
        }
        flush();
        signalled = true;
        exchange.post(Phase.ROWS, 0);
    }

    /** Waits, with acquire loads, for every rank's signal. Then all of this rank's rows are there. */
    public Received await() {
        requireOwner();
        if (!signalled) {
            throw checks.refusal("await comes after signal, or the ranks would wait for each other for ever.");
        }
        if (!finished) {
            finished = true;
            try (var _ = exchange.use.enter()) {
                exchange.collective(exchange::await);
            }
        }
        return received;
    }

    @SuppressWarnings("ReferenceEquality")
    private void requireOwner() {
        if (Thread.currentThread() != owner) {
            throw new IllegalStateException("A delivery belongs to the thread that reserved it.");
        }
        exchange.requireMember();
    }
}
