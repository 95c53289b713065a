package gradus.report.text;

import gradus.core.Tier;
import gradus.core.Words;
import gradus.harness.results.Measurement;
import gradus.harness.results.Result;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Remarks under a table. Nine variants that lack one driver get one remark, not nine. */
public final class Footnotes {

    private final Map<String, Set<String>> subjectsByRemark = new LinkedHashMap<>();

    /** What a reader must know before trusting these results' figures. */
    public static Footnotes caveats(List<Result> results) {
        Footnotes notes = new Footnotes();
        for (Result result : results) {
            String name = result.variant();
            if (!result.ok()) {
                notes.add(name, result.status() + (result.reason() == null ? "" : ": " + result.reason()));
                continue;
            }
            Measurement.Remarks remarks = result.measurement().remarks();
            notes.add(name, result.isExtrapolated() ? "~ extrapolated from part of the problem, to save time." : null);
            notes.add(name, result.wasDisturbed() ? "timed while other programs kept the machine busy." : null);
            notes.add(name, result.isNormWise() ? Result.NORM_WISE : null);
            // On GPUs and over MPI, the detail of a problem with ranks says what hardware those ranks shared.
            if (result.problem().hasRanks() && result.facts().tier().compareTo(Tier.GPU) >= 0) {
                notes.add(name, remarks.detail());
            }
            Stream.of(remarks.doubt(), remarks.fallback(), remarks.warning(), remarks.caveat())
                    .forEach(remark -> notes.add(name, remark));
        }
        return notes;
    }

    /** A sentence for a whole run, if other programs were in the way of any of its timings. */
    public static Optional<String> busy(List<Result> results) {
        return results.stream()
                .filter(Result::wasDisturbed)
                .map(result -> result.measurement().busyCores())
                .max(Double::compare)
                .map(Figures::busy);
    }

    /** A remark that is about no variant in particular. */
    public Footnotes add(@Nullable String remark) {
        return add("", remark);
    }

    public Footnotes add(String subject, @Nullable String remark) {
        if (remark != null) {
            subjectsByRemark
                    .computeIfAbsent(Words.printable(remark), _ -> new LinkedHashSet<>())
                    .add(subject);
        }
        return this;
    }

    /** The general remarks first. */
    public List<String> lines() {
        return subjectsByRemark.entrySet().stream()
                .sorted(Comparator.comparing(note -> !note.getValue().contains("")))
                .map(note ->
                        (note.getValue().contains("") ? "" : String.join(", ", note.getValue()) + ": ") + note.getKey())
                .toList();
    }
}
