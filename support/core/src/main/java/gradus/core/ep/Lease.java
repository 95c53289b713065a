package gradus.core.ep;

import gradus.core.BadInputException;
import org.jspecify.annotations.Nullable;

/**
 * How long some {@link Rows} may be used. Whoever lends memory that it will reuse ends the lease first. Every view of
 * those rows then refuses to be used, where it would otherwise show another batch's values.
 */
public final class Lease {
    /** Of rows whose memory nobody reuses. */
    static final Lease PERMANENT = new Lease();

    /** Not volatile: a thread that has not synchronized with the lender could not trust the rows anyway. */
    private @Nullable String whyEnded;

    /** {@code why} says what has reused the memory, and what to do instead. Only the first reason counts. */
    @SuppressWarnings("ReferenceEquality")
    public void end(String why) {
        if (whyEnded == null && this != PERMANENT) {
            whyEnded = why;
        }
    }

    public boolean hasEnded() {
        return whyEnded != null;
    }

    /** Refuses the use of rows whose lease has ended. */
    public void require() {
        if (whyEnded != null) {
            throw new BadInputException("These rows are stale: " + whyEnded);
        }
    }
}
