package gradus.grading.ring;

import gradus.core.Words;
import gradus.course.Exchange.Layer;
import gradus.course.Exchange.Tokens;
import gradus.grading.ring.RingFlaw.Mistake;
import gradus.grading.ring.RingTraffic.Origin;
import java.nio.FloatBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * Judges what one rank received, bit for bit. Rows are random, so a misplaced one tells whose it is.
 *
 * @param count the submission's word, which may be anything
 */
record DispatchCheck(RingTraffic traffic, int rank, int count, Tokens got, Layer layer, List<Origin> expected) {
    private static final int SHOWN_ROWS = 6;

    DispatchCheck(RingTraffic traffic, int rank, int count, Tokens got) {
        this(traffic, rank, count, got, traffic.layer, traffic.arrivals.get(rank));
    }

    Optional<RingFlaw> flaw() {
        int firstWrong = 0;
        while (firstWrong < expected.size() && holds(firstWrong, expected.get(firstWrong))) {
            firstWrong++;
        }
        if (firstWrong < expected.size() || count != expected.size()) {
            return Optional.of(wrongRows(firstWrong));
        }
        return IntStream.range(0, count)
                .mapToObj(this::wrongSlots)
                .flatMap(Optional::stream)
                .findFirst();
    }

    private boolean holds(int row, Origin origin) {
        int hidden = layer.hidden(), from = origin.token() * hidden;
        float[] source = traffic.tokens.get(origin.rank()).values();
        return Arrays.equals(got.values(), row * hidden, (row + 1) * hidden, source, from, from + hidden);
    }

    private RingFlaw wrongRows(int firstWrong) {
        Map<FloatBuffer, Origin> owners = new HashMap<>();
        traffic.origins.forEach(origin -> owners.put(row(traffic.tokens.get(origin.rank()), origin.token()), origin));
        int room = got.values().length / layer.hidden();
        List<Origin> found = IntStream.range(0, Math.clamp(count, 0, room))
                .mapToObj(row -> owners.getOrDefault(row(got, row), Origin.NOBODY))
                .toList();
        List<String> lines = new ArrayList<>(List.of(line("row", "should hold", "holds")));
        int first = Math.max(0, firstWrong - 1);
        for (int row = first; row < Math.min(first + SHOWN_ROWS, Math.max(expected.size(), found.size())); row++) {
            lines.add(line(row, describe(expected, row), describe(found, row)));
        }
        String sentence = count == expected.size()
                ? "Row " + firstWrong + " of what rank " + rank + " received is wrong."
                : "Rank " + rank + " must receive " + Words.count(expected.size(), "row") + ", but dispatch returns "
                        + count + ".";
        return new RingFlaw(sentence, Optional.of(mistake(found, firstWrong == expected.size())), lines);
    }

    private Mistake mistake(List<Origin> found, boolean rowsAreRight) {
        Set<Origin> foundSet = Set.copyOf(found), expectedSet = Set.copyOf(expected);
        if (IntStream.range(0, got.values().length).anyMatch(index -> RingFlaw.isStale(got.values()[index]))) {
            return Mistake.STALE_READ;
        }
        if (rowsAreRight && (found.size() < expected.size() || foundSet.contains(Origin.NOBODY))) {
            return Mistake.COUNT;
        }
        if (found.isEmpty()) {
            return Mistake.NOTHING;
        }
        if (found.equals(expected.stream().filter(from -> from.rank() != rank).toList())) {
            return Mistake.OWN_RANK;
        }
        if (foundSet.contains(Origin.NOBODY)) {
            float first = got.values()[found.indexOf(Origin.NOBODY) * layer.hidden()];
            return Float.isNaN(first) ? Mistake.LOST : Mistake.GARBLED;
        }
        if (!expectedSet.containsAll(foundSet)) {
            return Mistake.STRAY;
        }
        if (foundSet.size() < found.size()) {
            long pairs = expected.stream()
                    .mapToLong(origin -> traffic.slotsFor(origin, rank).count())
                    .sum();
            return count == pairs && count > expected.size() ? Mistake.PER_EXPERT : Mistake.REPEATED;
        }
        return foundSet.equals(expectedSet) ? Mistake.ORDER : Mistake.LOST;
    }

    private Optional<RingFlaw> wrongSlots(int row) {
        Origin origin = expected.get(row);
        for (int slot = 0; slot < layer.topK(); slot++) {
            int global = traffic.expert(origin, slot), at = row * layer.topK() + slot;
            boolean here = layer.rankOf(global) == rank;
            int id = here ? layer.localId(global) : -1, gotId = got.experts()[at];
            float weight = here ? traffic.weight(origin, slot) : 0, gotWeight = got.weights()[at];
            if (gotId != id || gotWeight != weight) {
                Optional<Mistake> mistake = RingFlaw.isStale(gotWeight)
                        ? Optional.of(Mistake.STALE_READ)
                        : gotId == global && gotId != id
                                ? Optional.of(Mistake.GLOBAL_IDS)
                                : Optional.of(Mistake.FOREIGN_SLOTS).filter(_ -> !here);
                return Optional.of(new RingFlaw(
                        "Row " + row + " on rank " + rank + " has the right values, but a wrong id or weight.",
                        mistake,
                        List.of(
                                "  slot " + slot + " of " + origin + " names expert " + global,
                                "  should be: id " + id + ", weight " + weight,
                                "  is:        id " + (gotId == RingChild.UNWRITTEN ? "unwritten" : gotId) + ", weight "
                                        + gotWeight)));
            }
        }
        return Optional.empty();
    }

    private FloatBuffer row(Tokens tokens, int row) {
        return FloatBuffer.wrap(tokens.values(), row * layer.hidden(), layer.hidden());
    }

    private static String describe(List<Origin> origins, int row) {
        return row < origins.size() ? origins.get(row).toString() : "-";
    }

    private static String line(Object row, String should, String does) {
        return String.format("  %5s  %-24s %s", String.valueOf(row), should, does);
    }
}
