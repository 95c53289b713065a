package gradus.grading.matmul;

import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/** Names the mistake of a search from how its answer differs from the right one, for a C that is right. */
final class MinimaDiagnosis {
    private MinimaDiagnosis() {}

    static Optional<Mistake> of(Attempt attempt) {
        float[] c = attempt.c.values();
        List<Integer> right = attempt.rightIndices();
        List<Integer> given = attempt.indices;
        if (right.size() < 2 || given.size() != 2) {
            return Optional.empty();
        }
        boolean inC = given.stream().allMatch(index -> index >= 0 && index < c.length);
        boolean firstIsRight = given.getFirst().equals(right.getFirst());
        if (inC && given.getFirst().equals(given.getLast())) {
            return firstIsRight ? Optional.of(Mistake.SAME_TWICE) : Optional.empty();
        }
        if (inC && IntStream.of(0, 1).allMatch(place -> c[given.get(place)] == c[right.get(place)])) {
            return Optional.of(Mistake.TIE);
        }
        if (IntStream.range(0, c.length).anyMatch(index -> !Float.isFinite(c[index]))) {
            return Optional.of(Mistake.NAN_ORDER);
        }
        if (given.equals(right.reversed())) {
            return Optional.of(Mistake.SWAPPED);
        }
        if (firstIsRight) {
            return Optional.of(Mistake.LOST_SECOND);
        }
        float first = inC ? c[given.getFirst()] : 0;
        boolean nearestToZero =
                first < 0 && IntStream.range(0, c.length).noneMatch(index -> c[index] < 0 && c[index] > first);
        return nearestToZero ? Optional.of(Mistake.NEGATIVE_BITS) : Optional.empty();
    }
}
