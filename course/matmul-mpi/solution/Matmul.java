package assignment;

import gradus.course.Communicator;
import gradus.course.Communicator.Request;
import java.util.Arrays;

/**
 * Passes the shares of B round a ring, so that no rank ever holds more than two. A rank multiplies one share while the
 * next is on its way. The minima then meet in a tree, in log₂ p steps.
 */
public final class Matmul {
    private Matmul() {}

    public static int[] multiply(int m, int n, int k, float[] a, float[] b, float[] c, Communicator world) {
        int rank = world.rank(), size = world.size();
        int right = (rank + 1) % size, left = Math.floorMod(rank - 1, size);
        int rows = share(world, m, rank);
        Block myA = Block.of(a, rows, k), myC = Block.of(c, rows, n);
        myC.clear();

        int largest = Math.ceilDiv(k, size) * n;
        float[] held = b.length == largest ? b : Arrays.copyOf(b, largest), arriving = new float[largest];
        for (int step = 0; step < size; step++) {
            int owner = Math.floorMod(rank - step, size), nextOwner = Math.floorMod(owner - 1, size);
            int top = world.firstRow(k, owner), depth = share(world, k, owner);
            boolean last = step == size - 1;
            // Neither call waits, so it does not matter that every rank sends at once.
            Request receive = world.beginReceive(arriving, 0, last ? 0 : share(world, k, nextOwner) * n, left);
            Request send = world.beginSend(held, 0, last ? 0 : depth * n, right);
            Kernel.addProduct(myA.sliceCols(top, top + depth), Block.of(held, depth, n), myC);
            receive.await();
            send.await();
            float[] spare = held;
            held = arriving;
            arriving = spare;
        }

        TwoSmallest search = new TwoSmallest();
        myC.offerTo(search, world.firstRow(m, rank) * n);
        reduce(search, world);
        return search.indices();
    }

    private static int share(Communicator world, int rows, int rank) {
        return world.firstRow(rows, rank + 1) - world.firstRow(rows, rank);
    }

    /** In each round, every second rank that is left hands its two keys to its neighbour and drops out. */
    private static void reduce(TwoSmallest search, Communicator world) {
        for (int distance = 1; distance < world.size(); distance *= 2) {
            if (world.rank() % (2 * distance) != 0) {
                world.send(new long[] {search.firstKey(), search.secondKey()}, 0, 2, world.rank() - distance);
                return;
            }
            if (world.rank() + distance < world.size()) {
                long[] keys = new long[2];
                world.receive(keys, 0, 2, world.rank() + distance);
                search.offerKey(keys[0]);
                search.offerKey(keys[1]);
            }
        }
    }
}
