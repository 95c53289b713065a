package gradus.ranks.internal;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;

/** What a rank is doing, and its time in each phase. The rank writes; the thread that reports for it reads. */
public final class Activity {
    public static final int NOBODY = -1;

    private final Runnable onNewPhase;
    private final AtomicInteger waitingFor = new AtomicInteger(NOBODY);
    private final AtomicLong pieces = new AtomicLong();
    private final Map<String, Double> seconds = new LinkedHashMap<>();
    private volatile String phase = "";
    private long phaseStart;

    public Activity(Runnable onNewPhase) {
        this.onNewPhase = onNewPhase;
    }

    /** Starts the clock afresh, for a new command. */
    public void begin(String firstPhase) {
        seconds.clear();
        phase = firstPhase;
        phaseStart = System.nanoTime();
    }

    /** The seconds in each phase since {@link #begin}, in the order in which the phases first came. */
    public Map<String, Double> secondsByPhase() {
        bookTime();
        return new LinkedHashMap<>(seconds);
    }

    public String phase() {
        return phase;
    }

    /** The rank, numbered as in the whole job, that this one is blocked on; or {@link #NOBODY}. */
    public int waitingFor() {
        return waitingFor.getAcquire();
    }

    /** A count that changes whenever data has moved. */
    public long pieces() {
        return pieces.getOpaque();
    }

    public void enter(String next) {
        if (!next.equals(phase)) {
            bookTime();
            phase = next;
            onNewPhase.run();
        }
    }

    void waitFor(int rank) {
        waitingFor.setRelease(rank);
    }

    void notePiece() {
        pieces.setOpaque(pieces.getPlain() + 1);
    }

    private void bookTime() {
        long now = System.nanoTime();
        seconds.merge(phase, (now - phaseStart) / 1e9, Double::sum);
        phaseStart = now;
    }
}
