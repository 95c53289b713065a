package gradus.cuda.tensor;

import static java.lang.Math.scalb;

import gradus.core.matmul.Shape;
import gradus.cuda.tensor.Input.Lines;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.Stream;

/** Inputs aimed at each step of the guard's argument. Each comes transposed too, to try both splitting kernels. */
final class Inputs {
    /** Around every point where the error budget changes its form. */
    private static final int[] DEPTHS = {1, 2, 3, 8, 16, 17, 33, 38, 48, 50, 64, 65, 130, 1030};

    /** Just under 1 + 2⁻¹¹ with the last bit set: the largest low half, and one more bit than it can hold. */
    private static final double WORST_SPLIT = 1 + 0x1p-11 - 0x1p-23;

    private final SplittableRandom random = new SplittableRandom(2026);
    private final List<Input> inputs = new ArrayList<>();

    private Inputs() {}

    /** The tensor cores must keep these. */
    static List<Input> ordinary() {
        Inputs all = new Inputs();
        for (int k : DEPTHS) {
            all.addOrdinary(new Shape(9, 11, k));
        }
        return all.bothWays();
    }

    /** The guard may keep these or not, but what it keeps must be right. */
    static List<Input> borderline() {
        Inputs all = new Inputs();
        for (int k : DEPTHS) {
            all.addBorderline(k);
        }
        return all.bothWays();
    }

    /** The tensor cores get these wrong, and this is the cause that the guard must give. */
    static List<Input> ruinous(FailureCause cause) {
        Inputs all = new Inputs();
        Shape shape = new Shape(5, 7, 70);
        Lines normal = all.scaled(0);
        switch (cause) {
            case NOT_FINITE -> {
                all.add("an infinity", shape, with(normal, 69, Double.POSITIVE_INFINITY), normal);
                all.add("infinities among zeros", shape, with((_, _) -> 0, 0, Double.NEGATIVE_INFINITY), normal);
            }
            case EXTREME_SCALE -> {
                all.add("units that underflow", shape, all.scaled(-64), all.scaled(-64));
                all.add(
                        "units that overflow, in terms that do not",
                        shape,
                        (_, p) -> p == 0 ? 0x1p100 : 0,
                        (_, p) -> p == 1 ? 0x1p100 : 0);
            }
            case WIDE_RANGE -> {
                all.add("a large entry that meets a zero", shape, with(normal, 3, 1e9), with(normal, 3, 0));
                all.add("entries that scaling flushes", shape, with(all.scaled(-100), 3, 1e38), with(normal, 3, 0));
                all.add(
                        "opposite grades along k",
                        shape,
                        (i, p) -> scalb(normal.at(i, p), p),
                        (j, p) -> scalb(normal.at(j, p), -p));
            }
        }
        return all.bothWays();
    }

    private void addOrdinary(Shape shape) {
        int k = shape.k();
        Lines normal = scaled(0);
        add("normal", shape, normal, normal);
        add("zero lines", shape, (i, _) -> i % 2 * normal(), with(normal, 7, 1e-12));
        add("graded lines", shape, (i, _) -> scalb(normal(), 9 * i - 40), (j, _) -> scalb(normal(), 40 - 7 * j));
        add("just subnormal", shape, (_, _) -> scalb(1 + random.nextDouble(), -127), scaled(100));
        add("near overflow", shape, scaled(124), scaled(-12));
        add("sparse", shape, (_, _) -> sparse(), (_, _) -> sparse());
        add("triangular", shape, (i, p) -> p <= i ? normal() : 0, (j, p) -> p >= j ? normal() : 0);
        add("the worst split", shape, (_, _) -> WORST_SPLIT, (_, _) -> WORST_SPLIT);
        // Only the cell's own size proves the first harmless, and only the supports the second, whose cells are zero.
        add("decaying times positive", shape, (_, p) -> Math.exp(-p), (_, _) -> 1 + random.nextDouble());
        if (k >= 8) {
            Lines alternating = (_, p) -> p == 0 || (k % 2 == 0 && p == k - 1) ? 0 : p % 2 - 0.5;
            add("a tiny entry in a sum that cancels", shape, with((_, _) -> 1, 0, 1e-12), alternating);
        }
        // One large term, and all the others just below a bit at which the tensor cores might cut them off.
        add(
                "the worst truncation",
                shape,
                (i, p) -> p == 0 ? WORST_SPLIT : scalb(1 - 0x1p-11, -8 - i),
                (j, p) -> p == 0 ? WORST_SPLIT : scalb(1.0, -6 - j));
    }

    private void addBorderline(int k) {
        Shape shape = new Shape(3, 4, k);
        for (int gap = 13; gap <= 31; gap += 2) {
            int exponent = -gap;
            Lines small = (_, _) -> scalb(1 + random.nextDouble(), exponent);
            Lines ones = (_, _) -> 2 - 0x1p-23;
            add("a peak 2^" + gap + " above the rest meets a zero", shape, with(small, 0, 1), with(ones, 0, 0));
            add(
                    "two such peaks miss each other",
                    shape,
                    with(with(small, k - 1, 0), 0, 1),
                    with(with(small, 0, 0), k - 1, 1));
            // Each small entry loses all that it can, and all in one direction; the first term may or may not hide it.
            Lines lossy = (_, _) -> 0x1p-39 * 2.999;
            add("losses beside a term of 2^-" + gap, shape, with(lossy, 0, 1), with(ones, 0, scalb(1.0, 12 - gap)));
        }
        for (int spread : new int[] {10, 20, 30, 120}) {
            Lines scattered = (_, _) -> scalb(sparse(), random.nextInt(spread) - spread / 2);
            add("exponents scattered over " + spread, shape, scattered, scattered);
        }
        for (int exponent = -66; exponent <= -58; exponent += 2) {
            add("products near 2^" + 2 * exponent, shape, scaled(exponent), scaled(exponent));
        }
        add("the largest float", shape, with((_, _) -> 0, 0, Float.MAX_VALUE), (_, _) -> 1 - 0x1p-24);
        add("subnormal", shape, scaled(-130), scaled(100));
        add("the smallest floats", shape, (_, p) -> Float.MIN_VALUE * (1 + p % 7), scaled(120));
        add("a NaN among zeros", shape, with((_, _) -> 0, k / 2, Double.NaN), (_, _) -> 0);
    }

    private double normal() {
        return random.nextGaussian();
    }

    private double sparse() {
        return random.nextInt(4) == 0 ? normal() : 0;
    }

    private Lines scaled(int exponent) {
        return (_, _) -> scalb(normal(), exponent);
    }

    private static Lines with(Lines lines, int at, double value) {
        return (line, p) -> p == at ? value : lines.at(line, p);
    }

    private void add(String name, Shape shape, Lines rows, Lines cols) {
        inputs.add(Input.of(name, shape, rows, cols));
    }

    private List<Input> bothWays() {
        return inputs.stream()
                .flatMap(input -> Stream.of(input, input.transposed()))
                .toList();
    }
}
