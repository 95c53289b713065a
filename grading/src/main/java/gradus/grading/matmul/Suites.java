package gradus.grading.matmul;

import gradus.core.matmul.Shape;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;

/** The built-in cases. They are small, since code that is not yet compiled runs them, vector code very slowly. */
final class Suites {
    static final List<String> NAMES = List.of("shapes", "accuracy", "minima", "special", "threads");

    /** Spans several tiles and workers, and ends in a ragged edge on each side. */
    private static final String RAGGED = "67x147x3";

    private static final int CONTENDED_REPEATS = 6;

    private final List<MatmulCase> inputs = new ArrayList<>();
    private final SplittableRandom random;
    private final String workers;
    private final boolean productOnly;

    private Suites(String workers, long seed, boolean productOnly) {
        this.workers = workers;
        this.productOnly = productOnly;
        random = new SplittableRandom(seed);
    }

    static List<MatmulCase> inputs(String suite, int threads, String workers, long seed) {
        return new Suites(workers, seed, suite.equals("shapes") || suite.equals("accuracy")).make(suite, threads);
    }

    /** Together these leave a wrong product no room. */
    static List<MatmulCase> probes(Shape shape, int threads, String workers, long seed) {
        Suites suites = new Suites(workers, seed, false);
        suites.add(shape.toString(), threads, InputPattern.INTEGERS, InputPattern.MANTISSA, InputPattern.UNIFORM);
        return suites.inputs;
    }

    private List<MatmulCase> make(String suite, int threads) {
        switch (suite) {
            case "shapes" -> {
                add(
                        "2 3 1 7 2x5x3 1x1x257 1x257x1 257x1x1 13x17x19 15 16 17 35x79x19 31x33x32",
                        threads,
                        InputPattern.INTEGERS);
                add(
                        "64 65x63x66 13x11x385 5x7x513 1x300x70 300x1x70 3x1100x5 1100x3x5 129x131x33",
                        threads,
                        InputPattern.INTEGERS);
                // The first two have an index that does not fit in 16 bits.
                add("66000x1x1 1x66000x1 " + drawnShape(), threads, InputPattern.INTEGERS);
            }
            case "accuracy" ->
                add(
                        "5x3x2 37x41x43 9x10x1030",
                        threads,
                        InputPattern.MANTISSA,
                        InputPattern.UNIFORM,
                        InputPattern.TINY);
            case "minima" -> {
                add("1 1x2x1 2x1x1 1x257x1 257x1x1 65x63x66 13x11x385 " + drawnShape(), threads, InputPattern.INTEGERS);
                add(
                        "2x3x3 " + RAGGED,
                        threads,
                        InputPattern.NEIGHBOURS,
                        InputPattern.ABOVE,
                        InputPattern.TAIL,
                        InputPattern.ENDS,
                        InputPattern.FALLING);
                add("260x260x1", threads, InputPattern.TAIL);
                add(
                        "2x3x3 " + RAGGED + " 3x1100x3",
                        threads,
                        InputPattern.TIES,
                        InputPattern.APART,
                        InputPattern.CROSSED);
            }
            case "special" ->
                add(
                        "2x3x1 19x37x5",
                        threads,
                        InputPattern.NAN,
                        InputPattern.ALL_NAN,
                        InputPattern.INFINITE,
                        InputPattern.ZEROS);
            case "threads" -> {
                for (int count : new int[] {1, 2, 3, 7}) {
                    add("1 2x31x5 53x47x9", count, InputPattern.INTEGERS);
                    add(RAGGED, count, InputPattern.NEIGHBOURS, InputPattern.ENDS, InputPattern.APART);
                }
                for (int count : new int[] {4, 5, 6, 8, 9, 16}) {
                    add("71x37x5", count, InputPattern.INTEGERS, InputPattern.ENDS);
                }
                for (int repeat = 0; repeat < CONTENDED_REPEATS; repeat++) {
                    add("8x2000x2", 4, InputPattern.CONTENDED);
                }
            }
            default -> throw new IllegalArgumentException(suite);
        }
        return inputs;
    }

    /** No list of special cases in a submission can cover it. */
    private String drawnShape() {
        return random.nextInt(20, 100) + "x" + random.nextInt(20, 100) + "x" + random.nextInt(20, 100);
    }

    private void add(String shapes, int threads, InputPattern... patterns) {
        for (String shape : shapes.split(" ", -1)) {
            for (InputPattern pattern : patterns) {
                // Short enough to type into a replay command.
                inputs.add(new MatmulCase(
                        pattern, Shape.parse(shape), threads, workers, random.nextLong(1L << 32), productOnly));
            }
        }
    }
}
