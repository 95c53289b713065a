package gradus.harness.bench;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** What every workload's benchmark result holds. Implementations are records whose components are the JSON keys. */
public interface Result {

    String workload();

    String variant();

    Status status();

    /** Why it was skipped or failed. */
    @Nullable
    String reason();

    int threads();

    /** Seconds. Empty unless the status is OK: a wrong result gets no time. */
    List<Double> samples();
}
