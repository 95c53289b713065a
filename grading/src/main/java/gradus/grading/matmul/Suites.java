package gradus.grading.matmul;

import gradus.core.matmul.Shape;
import gradus.grading.assignment.Trial;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;

/** The built-in cases. They are small, since code that is not yet compiled runs them, vector code very slowly. */
final class Suites {

    /** Spans several tiles and workers, and ends in a ragged edge on each side. */
    private static final String RAGGED = "67x147x3";

    private static final int CONTENDED_REPEATS = 6;

    private final List<Trial> trials = new ArrayList<>();
    private final SplittableRandom random;
    private final MatmulProblem problem;
    private final int threads;
    private final boolean productOnly;

    Suites(MatmulProblem problem, int threads, long seed, boolean productOnly) {
        this.problem = problem;
        this.threads = threads;
        this.productOnly = productOnly;
        random = new SplittableRandom(seed);
    }

    /** Together these leave a wrong product no room. */
    List<Trial> probes(String shape) {
        add(shape, InputPattern.INTEGERS, InputPattern.MANTISSA, InputPattern.UNIFORM);
        return trials;
    }

    List<Trial> named(String suite) {
        switch (suite) {
            case "shapes" -> {
                add("2 3 1 7 2x5x3 1x1x257 1x257x1 257x1x1 13x17x19 15 16 17 35x79x19 31x33x32", InputPattern.INTEGERS);
                add(
                        "64 65x63x66 13x11x385 5x7x513 1x300x70 300x1x70 3x1100x5 1100x3x5 129x131x33",
                        InputPattern.INTEGERS);
                // The first two have an index that does not fit in 16 bits.
                add("66000x1x1 1x66000x1 " + drawnShape(), InputPattern.INTEGERS);
            }
            case "accuracy" ->
                add("5x3x2 37x41x43 9x10x1030", InputPattern.MANTISSA, InputPattern.UNIFORM, InputPattern.TINY);
            case "minima" -> {
                add("1 1x2x1 2x1x1 1x257x1 257x1x1 65x63x66 13x11x385 " + drawnShape(), InputPattern.INTEGERS);
                add(
                        "2x3x3 " + RAGGED,
                        InputPattern.NEIGHBOURS,
                        InputPattern.ABOVE,
                        InputPattern.TAIL,
                        InputPattern.ENDS,
                        InputPattern.FALLING);
                add("260x260x1", InputPattern.TAIL);
                add("2x3x3 " + RAGGED + " 3x1100x3", InputPattern.TIES, InputPattern.APART, InputPattern.CROSSED);
            }
            case "special" ->
                add("2x3x1 19x37x5", InputPattern.NAN, InputPattern.ALL_NAN, InputPattern.INFINITE, InputPattern.ZEROS);
            default -> {
                for (int count : new int[] {1, 2, 3, 7}) {
                    addOn(count, "1 2x31x5 53x47x9", InputPattern.INTEGERS);
                    addOn(count, RAGGED, InputPattern.NEIGHBOURS, InputPattern.ENDS, InputPattern.APART);
                }
                for (int count : new int[] {4, 5, 6, 8, 9, 16}) {
                    addOn(count, "71x37x5", InputPattern.INTEGERS, InputPattern.ENDS);
                }
                for (int repeat = 0; repeat < CONTENDED_REPEATS; repeat++) {
                    addOn(4, "8x2000x2", InputPattern.CONTENDED);
                }
            }
        }
        return trials;
    }

    /** No list of special cases in a submission can cover it. */
    private String drawnShape() {
        return random.nextInt(20, 100) + "x" + random.nextInt(20, 100) + "x" + random.nextInt(20, 100);
    }

    private void add(String shapes, InputPattern... patterns) {
        addOn(threads, shapes, patterns);
    }

    private void addOn(int count, String shapes, InputPattern... patterns) {
        for (String shape : shapes.split(" ", -1)) {
            for (InputPattern pattern : patterns) {
                long seed = random.nextLong(1L << 32); // Short enough to type into a replay command.
                trials.add(new MatmulTrial(
                        new MatmulCase(problem, pattern, Shape.parse(shape), count, seed, productOnly)));
            }
        }
    }
}
