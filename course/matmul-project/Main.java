package assignment;

import java.util.Arrays;

/** Runs one small product to debug with. The arguments are the part, and then m, n, k and the threads. */
public final class Main {
    private Main() {}

    public static void main(String[] args) throws Exception {
        String part = args.length == 0 ? "sequential" : args[0];
        Example it = new Example(Arrays.stream(args).skip(1).toArray(String[]::new));
        it.report(
                switch (part) {
                    case "sequential" -> SequentialMatmul.multiply(it.m, it.n, it.k, it.a, it.b, it.c, 1);
                    case "vector" -> VectorMatmul.multiply(it.m, it.n, it.k, it.a, it.b, it.c, 1);
                    case "threads" -> ThreadMatmul.multiply(it.m, it.n, it.k, it.a, it.b, it.c, it.workers);
                    case "forkjoin" -> ForkJoinMatmul.multiply(it.m, it.n, it.k, it.a, it.b, it.c, it.workers);
                    default -> throw new IllegalArgumentException("Name sequential, vector, threads or forkjoin.");
                });
    }
}
