package assignment;

public final class Submission {
    private Submission() {}

    /** Does what the reference in Problem.java does, on so many threads. */
    public static void solve(int[] input, long[] output, int threads) throws InterruptedException {
        // TODO
    }
}
