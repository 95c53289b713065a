package gradus.grading.problem;

import gradus.core.BadInputException;
import gradus.platform.FileErrors;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Reads a problem's sizes, and chooses those of the built-in cases. */
record Sizes(ProblemFile file) {
    /** Around the powers of two at which code splits its work, and one that does not fit in 16 bits. */
    private static final int[] AWKWARD = {
        1, 2, 3, 4, 5, 7, 8, 9, 16, 17, 31, 33, 64, 100, 257, 1000, 1025, 4099, 10_007, 66_000
    };

    /** Of several dimensions, only one at a time is longer than this. */
    private static final int LONGEST_MIXED = 100;

    /** A built-in case has no more work than this, since code that is not yet compiled runs it. */
    static final long SMALL_WORK = 2_000_000;

    /** One number stands for every dimension. */
    Size parse(String text) {
        int dimensions = file.dimensions.size();
        if (text.matches("\\d{1,9}(x\\d{1,9}){0,2}")) {
            List<Integer> extents =
                    Stream.of(text.split("x", -1)).map(Integer::valueOf).toList();
            Size size = extents.size() == 1 ? Size.cube(dimensions, extents.getFirst()) : new Size(extents);
            if (size.extents().size() == dimensions && Collections.min(extents) >= file.smallest) {
                return size;
            }
        }
        throw new BadInputException(FileErrors.quote(text) + " is not a size of " + file.code.fileName + ". Give "
                + String.join(" and ", file.dimensions) + ", from " + file.smallest + " on, as in \""
                + Size.cube(dimensions, Math.max(100, file.smallest)) + "\".");
    }

    /** By rising work, from the smallest that the file allows. */
    List<Size> awkward() {
        int dimensions = file.dimensions.size(), least = file.smallest;
        // Where the smallest size is large, its neighbours stand in for the small ones.
        int[] extents = IntStream.concat(
                        IntStream.of(least, least + 1, least + 3),
                        IntStream.of(AWKWARD).filter(extent -> extent > least))
                .sorted()
                .distinct()
                .toArray();
        Set<Size> sizes = new LinkedHashSet<>(List.of(Size.cube(dimensions, least)));
        for (int dimension = 0; dimension < dimensions; dimension++) {
            int along = dimension;
            IntStream.range(0, extents.length)
                    .filter(at -> at % dimensions == along || extents[at] <= 3)
                    .mapToObj(at -> beside(extents, at).with(along, extents[at]))
                    .filter(size -> dimensions == 1 || Collections.max(size.extents()) < Math.max(5000, 2 * least))
                    .takeWhile(size -> file.work(size) <= SMALL_WORK)
                    .forEach(sizes::add);
        }
        return sizes.stream().sorted(Comparator.comparingLong(file::work)).toList();
    }

    /** No list of special cases in a submission can cover it. */
    Size drawn(SplittableRandom random) {
        return new Size(awkward().getLast().extents().stream()
                .map(most -> random.nextInt(Math.max(file.smallest, most / 2), most + 1))
                .toList());
    }

    /** About the smallest size, equal in every dimension, that has so much work. */
    Size withWork(long work) {
        int extent = Math.max(file.dimensions.size() == 1 ? 8 : 4, file.smallest);
        while (extent < 1 << 21 && file.work(Size.cube(file.dimensions.size(), extent)) < work) {
            extent += 1 + extent / 4;
        }
        return Size.cube(file.dimensions.size(), extent);
    }

    /** Unequal extents for the other dimensions, so that no two can be mistaken for each other. */
    private Size beside(int[] extents, int at) {
        int limit = extents[at] > LONGEST_MIXED ? 5 : at + 3;
        return new Size(IntStream.range(0, file.dimensions.size())
                .mapToObj(other -> extents[(at + 2 + 3 * other) % Math.min(limit, extents.length)])
                .toList());
    }
}
