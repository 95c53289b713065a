import java.util.Arrays;
import java.util.Random;

/** A pack, or filter: the values that are below a limit, in the order in which they came. */
class PackProblem {
    static final String[] PATTERNS = {"half", "few", "all", "none"};
    static final int SMALLEST = 0;

    static Object[] inputs(int n, String pattern, Random random) {
        int limit = switch (pattern) {
            case "few" -> 3;
            case "all" -> 100;
            case "none" -> 0;
            default -> 50;
        };
        return new Object[] {random.ints(n, 0, 100).toArray(), limit};
    }

    static int[] pack(int[] values, int limit) {
        int[] kept = new int[values.length];
        int count = 0;
        for (int value : values) {
            if (value < limit) {
                kept[count++] = value;
            }
        }
        return Arrays.copyOf(kept, count);
    }

    static long work(int n) {
        return n;
    }
}
