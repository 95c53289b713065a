package assignment;

import java.util.Arrays;
import java.util.Comparator;
import java.util.Random;
import java.util.stream.IntStream;

/** A product of small whole numbers, which is exact in any order, and a slow way to tell whether it came out right. */
final class Example {
    final int m, n, k, workers;
    final float[] a, b, c;

    Example(String[] args) {
        m = argument(args, 0, 5);
        n = argument(args, 1, 7);
        k = argument(args, 2, 6);
        workers = argument(args, 3, 3);
        Random random = new Random(1);
        a = filled(m * k, random);
        b = filled(k * n, random);
        c = new float[m * n];
        Arrays.fill(c, Float.NaN);
    }

    /** Prints the first wrong cell, or else compares the minima. */
    void report(int[] minima) {
        for (int index = 0; index < c.length; index++) {
            int row = index / n, col = index % n;
            double expected = IntStream.range(0, k)
                    .mapToDouble(p -> a[row * k + p] * b[p * n + col])
                    .sum();
            if (c[index] != expected) {
                System.out.println("Wrong: C[" + row + "][" + col + "] is " + c[index] + ", not " + expected + ".");
                return;
            }
        }
        int[] sorted = IntStream.range(0, c.length)
                .boxed()
                .sorted(Comparator.comparingInt(index -> (int) c[index]))
                .mapToInt(index -> index)
                .toArray();
        int[] expected = {sorted[0], sorted.length > 1 ? sorted[1] : -1};
        System.out.println(
                Arrays.equals(minima, expected)
                        ? "Right."
                        : "Wrong: the minima are at " + Arrays.toString(expected) + ", not " + Arrays.toString(minima)
                                + ".");
    }

    private static int argument(String[] args, int position, int otherwise) {
        return position < args.length ? Integer.parseInt(args[position]) : otherwise;
    }

    private static float[] filled(int count, Random random) {
        float[] cells = new float[count];
        for (int index = 0; index < count; index++) {
            cells[index] = random.nextInt(-4, 5);
        }
        return cells;
    }
}
