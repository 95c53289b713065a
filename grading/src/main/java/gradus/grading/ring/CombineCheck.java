package gradus.grading.ring;

import gradus.grading.ring.RingFlaw.Mistake;
import gradus.grading.ring.RingTraffic.Origin;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Judges one rank's sums, which may be added in any order. A wrong one is compared with what each mistake would give. */
final class CombineCheck {
    private static final int SHOWN_TERMS = 8;

    /** The result for a token that lies in this row of this rank. */
    private record Term(Origin origin, int rank, int row) {}

    private final RingTraffic traffic;
    private final int rank, hidden;
    private final float[] out;
    private final List<List<Term>> terms;

    CombineCheck(RingTraffic traffic, int rank, float[] out) {
        this.traffic = traffic;
        this.rank = rank;
        this.out = out;
        hidden = traffic.layer.hidden();
        terms = Stream.<List<Term>>generate(ArrayList::new)
                .limit(out.length / hidden)
                .toList();
        for (int peer = 0; peer < traffic.layer.ranks(); peer++) {
            List<Origin> arrivals = traffic.arrivals.get(peer);
            for (int row = 0; row < arrivals.size(); row++) {
                if (arrivals.get(row).rank() == rank) {
                    terms.get(arrivals.get(row).token()).add(new Term(arrivals.get(row), peer, row));
                }
            }
        }
    }

    Optional<RingFlaw> flaw() {
        for (int token = 0; token < terms.size(); token++) {
            int channel = firstWrongChannel(token, _ -> 1);
            if (channel >= 0) {
                String sentence = "The sum for " + new Origin(rank, token) + " is wrong.";
                return Optional.of(
                        new RingFlaw(sentence, mistake(out[token * hidden + channel]), lines(token, channel)));
            }
        }
        return Optional.empty();
    }

    /** Where the token's row is not the sum of its terms times these factors; -1 if nowhere. */
    private int firstWrongChannel(int token, ToDoubleFunction<Term> factor) {
        double[] sums = new double[hidden], magnitudes = new double[hidden];
        for (Term term : terms.get(token)) {
            double times = factor.applyAsDouble(term);
            float[] results = traffic.results.get(term.rank);
            for (int channel = 0; channel < hidden; channel++) {
                double value = times * results[term.row * hidden + channel];
                sums[channel] += value;
                magnitudes[channel] += Math.abs(value);
            }
        }
        double tolerance = (traffic.layer.ranks() + traffic.layer.topK()) * 0x1p-23;
        for (int channel = 0; channel < hidden; channel++) {
            boolean close = Math.abs(out[token * hidden + channel] - sums[channel]) <= tolerance * magnitudes[channel];
            if (!close) {
                return channel;
            }
        }
        return -1;
    }

    private Optional<Mistake> mistake(float wrong) {
        if (Float.isNaN(wrong)) {
            return Optional.of(RingFlaw.isStale(wrong) ? Mistake.STALE_READ : Mistake.NOT_CLEARED);
        }
        if (explains(_ -> 0)) {
            return Optional.of(Mistake.NOTHING);
        }
        if (explains(term -> slots(term)
                .mapToDouble(slot -> traffic.weight(term.origin, slot))
                .sum())) {
            return Optional.of(Mistake.WEIGHTS_TWICE);
        }
        if (explains(term -> (double) slots(term).count())) {
            return Optional.of(Mistake.ADDED_PER_EXPERT);
        }
        if (explains(term -> term.rank == rank ? 0 : 1)) {
            return Optional.of(Mistake.OWN_RANK);
        }
        if (IntStream.range(0, terms.size()).allMatch(this::isOneTermAlone)) {
            return Optional.of(Mistake.OVERWRITTEN);
        }
        // Rows that are only misplaced leave the total as it should be.
        double total = IntStream.range(0, terms.size())
                .mapToDouble(token -> out[token * hidden] - sum(token, 0))
                .sum();
        return Optional.of(Mistake.MISPLACED).filter(_ -> Math.abs(total) < 1e-4);
    }

    private boolean explains(ToDoubleFunction<Term> factor) {
        return IntStream.range(0, terms.size()).allMatch(token -> firstWrongChannel(token, factor) < 0);
    }

    private boolean isOneTermAlone(int token) {
        return terms.get(token).isEmpty()
                || terms.get(token).stream()
                        .anyMatch(only -> firstWrongChannel(token, term -> term.equals(only) ? 1 : 0) < 0);
    }

    private IntStream slots(Term term) {
        return traffic.slotsFor(term.origin, term.rank);
    }

    private float value(Term term, int channel) {
        return traffic.results.get(term.rank)[term.row * hidden + channel];
    }

    private double sum(int token, int channel) {
        return terms.get(token).stream()
                .mapToDouble(term -> value(term, channel))
                .sum();
    }

    private List<String> lines(int token, int channel) {
        List<String> lines = new ArrayList<>();
        terms.get(token).stream()
                .limit(SHOWN_TERMS)
                .forEach(term -> lines.add(
                        line("row " + term.row + " of rank " + term.rank + "'s results", value(term, channel))));
        lines.add(line(terms.get(token).isEmpty() ? "it went nowhere, so the sum" : "their sum", sum(token, channel)));
        lines.add(line("out[" + token + " * hidden + " + channel + "]", out[token * hidden + channel]));
        return lines;
    }

    private static String line(String label, double value) {
        return String.format(Locale.ROOT, "  %-32s %10.6f", label, value);
    }
}
