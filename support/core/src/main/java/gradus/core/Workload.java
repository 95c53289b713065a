package gradus.core;

import java.util.Locale;

/** A problem that climbs the ladder. */
public enum Workload {
    /** A float matrix product and its two smallest cells. */
    MATMUL,
    /** Dispatch and combine for a mixture of experts that are spread over ranks. */
    EP;

    /** The name on the command line and in results. */
    public String id() {
        return name().toLowerCase(Locale.ROOT);
    }
}
