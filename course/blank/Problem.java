import java.util.Random;

/** The problem. Students get this file, since their own check needs it. */
class Problem {
    /** The kinds of input. The first is the one that is timed. */
    static final String[] PATTERNS = {"random", "zeros"};

    // For float and double answers that may differ by rounding:
    //   static final double TOLERANCE = 1e-6;
    // For MPI, the arrays of which each rank gets only its own rows:
    //   static final String[] SPLIT = {"input", "output"};

    /** One value for each parameter of the reference. Draw every random number from {@code random}. */
    static Object[] inputs(int n, String pattern, Random random) {
        int[] input = pattern.equals("zeros") ? new int[n] : random.ints(n, -99, 100).toArray();
        return new Object[] {input, new long[n]};
    }

    /** The reference. Students write a method with its name and its parameters. Helpers must be private. */
    static void solve(int[] input, long[] output) {
        for (int i = 0; i < input.length; i++) {
            output[i] = (long) input[i] * input[i];
        }
    }

    /** About how many rounds the reference's loops make. */
    static long work(int n) {
        return n;
    }
}
