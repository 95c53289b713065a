package gradus.cuda.matmul;

import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;

/** Where the calling thread's time went. When phases overlap, each is charged only for the wait that it caused. */
public final class Phases {
    public static final String UPLOAD = "upload";
    public static final String COMPUTE = "compute";
    public static final String DOWNLOAD = "download";

    private final Map<String, Double> seconds = new LinkedHashMap<>();
    private long since;

    /** Starts the clock, and these phases again from zero. */
    public void restart(String... phases) {
        for (String phase : phases) {
            seconds.put(phase, 0.0);
        }
        since = System.nanoTime();
    }

    /** Adds the time since the last call to this phase. */
    public void charge(String phase) {
        long now = System.nanoTime();
        seconds.merge(phase, (now - since) / 1e9, Double::sum);
        since = now;
    }

    public Map<String, Double> seconds() {
        return Collections.unmodifiableMap(new LinkedHashMap<>(seconds));
    }
}
