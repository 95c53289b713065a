package gradus.grading.marks;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What the staff typed for one student. An empty cell is null or empty here.
 *
 * @param items points by the name of a rubric item: a mark by hand, or an override of the grader's
 * @param score replaces the whole score, after any late penalty
 * @param daysLate replaces what the course site says about lateness
 * @param sheetIds the rows of the course site's sheet that get this grade
 */
public record StaffMarks(
        Map<String, Double> items,
        @Nullable Double score,
        @Nullable Double daysLate,
        double extensionDays,
        String comment,
        List<String> sheetIds) {
    static final StaffMarks NONE = new StaffMarks(Map.of(), null, null, 0, "", List.of());

    public boolean hasPoints() {
        return !items.isEmpty() || score != null;
    }
}
