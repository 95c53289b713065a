package gradus.report.text;

import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Remarks under a table. Nine variants that lack one driver get one remark, not nine. */
public final class Footnotes {
    public static final String NORM_WISE = "accuracy is norm-wise: a small cell beside large ones may lose its digits.";

    private final Map<String, Set<String>> subjectsByRemark = new LinkedHashMap<>();

    public void add(String subject, @Nullable String remark) {
        if (remark != null) {
            subjectsByRemark.computeIfAbsent(remark, _ -> new LinkedHashSet<>()).add(subject);
        }
    }

    public List<String> lines() {
        return subjectsByRemark.entrySet().stream()
                .map(note -> String.join(", ", note.getValue()) + ": " + note.getKey())
                .toList();
    }
}
