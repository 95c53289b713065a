package assignment;

import java.util.Arrays;
import java.util.Random;

/** Runs one scan and one pack to debug with. The arguments are n and the threads. */
public final class Main {
    private Main() {}

    public static void main(String[] args) throws Exception {
        int n = args.length > 0 ? Integer.parseInt(args[0]) : 12;
        int threads = args.length > 1 ? Integer.parseInt(args[1]) : 4;
        int[] values = new Random(1).ints(n, 0, 10).toArray();
        long[] sums = new long[n];

        Scan.prefixSums(values, sums, threads);
        int[] kept = Pack.pack(values, 5, threads);

        int shown = Math.min(n, 20);
        System.out.println("values:  " + Arrays.toString(Arrays.copyOf(values, shown)));
        System.out.println("sums:    " + Arrays.toString(Arrays.copyOf(sums, shown)));
        System.out.println("below 5: " + Arrays.toString(Arrays.copyOf(kept, Math.min(kept.length, shown))));
    }
}
