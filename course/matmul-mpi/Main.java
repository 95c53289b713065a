package assignment;

import gradus.course.Communicator;
import gradus.course.World;
import java.util.Arrays;

/** Runs one small product to debug with. The arguments are m, n, k and the ranks. */
public final class Main {
    private Main() {}

    public static void main(String[] args) {
        Example example = new Example(args);
        int m = example.m, n = example.n, k = example.k;
        int[][] minima = new int[example.workers][];
        World world = new World(example.workers);
        world.run(rank -> {
            Communicator mine = world.communicator(rank);
            int top = mine.firstRow(m, rank), bottom = mine.firstRow(m, rank + 1);
            float[] a = Arrays.copyOfRange(example.a, top * k, bottom * k);
            float[] b = Arrays.copyOfRange(example.b, mine.firstRow(k, rank) * n, mine.firstRow(k, rank + 1) * n);
            float[] c = Arrays.copyOfRange(example.c, top * n, bottom * n);
            minima[rank] = Matmul.multiply(m, n, k, a, b, c, mine);
            System.arraycopy(c, 0, example.c, top * n, c.length);
        });
        example.report(minima[0]);
    }
}
