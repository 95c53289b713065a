import java.util.Random;

/** An inclusive prefix sum: sums[i] is values[0] + ... + values[i]. */
class ScanProblem {
    static final String[] PATTERNS = {"random", "ones", "huge"};
    static final int SMALLEST = 0;

    static Object[] inputs(int n, String pattern, Random random) {
        int[] values = new int[n];
        for (int i = 0; i < n; i++) {
            values[i] = switch (pattern) {
                case "ones" -> 1;
                case "huge" -> Integer.MAX_VALUE - random.nextInt(10); // Their sum does not fit in an int.
                default -> random.nextInt(-9, 10);
            };
        }
        return new Object[] {values, new long[n]};
    }

    static void prefixSums(int[] values, long[] sums) {
        long sum = 0;
        for (int i = 0; i < values.length; i++) {
            sum += values[i];
            sums[i] = sum;
        }
    }

    static long work(int n) {
        return n;
    }
}
