package assignment;

/** Runs one small product to debug with. The arguments are m, n, k and the threads. */
public final class Main {
    private Main() {}

    public static void main(String[] args) throws Exception {
        Example it = new Example(args);
        it.report(Matmul.multiply(it.m, it.n, it.k, it.a, it.b, it.c, it.workers));
    }
}
