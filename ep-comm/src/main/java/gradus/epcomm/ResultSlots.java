package gradus.epcomm;

import gradus.core.ep.Lease;
import org.jspecify.annotations.Nullable;

/**
 * Decides which half of the result slots a low-latency batch uses. A batch holds its half from {@code combineBuffer}
 * until its combine, so two batches in flight never share one. The peers then read that half until the next exchange.
 */
final class ResultSlots {
    /** A half that a batch holds, and the lease of the rows in it. */
    record Loan(ExpertRows batch, int half, Lease lease) {}

    private final SignalExchange exchange;
    private final Checks checks;
    private final @Nullable Loan[] loans = new Loan[2];

    /** By half: the exchange of its last combine. */
    private final long[] sentIn = {-1, -1};

    ResultSlots(SignalExchange exchange, Checks checks) {
        this.exchange = exchange;
        this.checks = checks;
    }

    /** The half that this batch holds; otherwise a free one; otherwise that of a batch whose own rows are stale. */
    @SuppressWarnings("ReferenceEquality")
    Loan borrow(ExpertRows batch) {
        int best = -1;
        for (int half = 0; half < loans.length; half++) {
            Loan loan = loans[half];
            if (loan != null && loan.batch == batch) {
                return loan;
            }
            boolean available = sentIn[half] != exchange.number() && (loan == null || loan.batch.isStale());
            if (available && (best < 0 || (loan == null && loans[best] != null))) {
                best = half;
            }
        }
        if (best < 0) {
            throw checks.refusal("no result slots are free. Combine the batch that holds a combineBuffer first.");
        }
        end(best, "a later batch has taken their memory. At most two low-latency batches can be in flight.");
        Loan loan = new Loan(batch, best, new Lease());
        loans[best] = loan;
        return loan;
    }

    /** Once the loan's combine has been posted. */
    void sent(Loan loan) {
        sentIn[loan.half] = exchange.number();
        end(loan.half, "their combine has begun, and other ranks read them. Ask for a combineBuffer for each combine.");
    }

    void end(int half, String why) {
        Loan loan = loans[half];
        if (loan != null) {
            loan.lease.end(why);
            loans[half] = null;
        }
    }
}
