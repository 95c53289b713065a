package gradus.grading.problem;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** A value for each size parameter of a problem file. It is written as "1000" or "30x40". */
record Size(List<Integer> extents) {
    /** The same in every dimension. */
    static Size cube(int dimensions, int extent) {
        return new Size(Collections.nCopies(dimensions, extent));
    }

    Size with(int dimension, int extent) {
        List<Integer> changed = new ArrayList<>(extents);
        changed.set(dimension, extent);
        return new Size(List.copyOf(changed));
    }

    @Override
    public String toString() {
        return extents.stream().map(String::valueOf).collect(joining("x"));
    }
}
