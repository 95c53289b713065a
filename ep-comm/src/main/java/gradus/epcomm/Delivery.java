package gradus.epcomm;

import gradus.core.ep.Plan;
import gradus.core.ep.Rows;
import java.util.BitSet;

/**
 * A normal dispatch on the direct path, one step at a time, for a caller that makes each row just before it sends it.
 * {@link EpBuffer#reserve} has exchanged the counts. Now {@link #put} every trip of the {@link #plan}, then {@link
 * #signal}, then {@link #await}. The buffer refuses other calls until then.
 */
public final class Delivery {
    private final DirectPath path;
    private final SignalExchange exchange;
    private final Checks checks;
    private final Received received;
    private final Mover.Lines inbox;
    private final Thread owner = Thread.currentThread();
    private final BitSet unsent = new BitSet();
    private boolean signalled;
    private boolean finished;

    Delivery(DirectPath path, SignalExchange exchange, Checks checks, Received received) {
        this.path = path;
        this.exchange = exchange;
        this.checks = checks;
        this.received = received;
        inbox = Mover.Lines.of(received.rows());
        unsent.set(0, plan().trips());
        exchange.begin(Phase.ROWS);
    }

    /** Where this rank's tokens go. */
    public Plan plan() {
        return received.handle.route().toRows();
    }

    /** Copies a row into a trip's place in its rank's inbox. That rank does not look at it before the signal. */
    public void put(int trip, Rows from, int row) {
        requireOwner();
        if (!unsent.get(trip) || from.format() != received.rows().format() || from.rowBytes() != inbox.bytes()) {
            throw checks.refusal("trip " + trip + " needs one put, of a row in the format that was reserved.");
        }
        path.put(plan().rank(trip), inbox, plan().row(trip), from.memory(), from.offset(row));
        unsent.clear(trip);
    }

    /** A release store in every rank's memory: whoever sees it also sees all the rows that this rank has put. */
    public void signal() {
        requireOwner();
        if (signalled || !unsent.isEmpty()) {
            throw checks.refusal("signal comes once, after every trip of the plan has been put.");
        }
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
