// Loses: Shared work
// Each thread is waited for before the next is started.
package assignment;

public final class Submission {
    private Submission() {}

    public static void solve(int[] input, long[] output, int threads) throws InterruptedException {
        Thread[] workers = new Thread[threads];
        for (int id = 0; id < threads; id++) {
            int from = (int) ((long) input.length * id / threads);
            int to = (int) ((long) input.length * (id + 1) / threads);
            workers[id] = Thread.ofPlatform().start(() -> {
                for (int i = from; i < to; i++) {
                    output[i] = (long) input[i] * input[i];
                }
            });
            workers[id].join();
        }
    }
}
