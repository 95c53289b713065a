package assignment;

/** One thread's product, which the threads, the tasks and the ranks can all use. */
final class Kernel {
    private Kernel() {}

    /** Adds a times b to c. A block may have no rows. */
    static void addProduct(Block a, Block b, Block c) {
        // TODO: plain loops are enough to begin parts 3, 4 and 7.
        // TODO: for part 2, keep a tile of c in vector registers while you walk along k.
    }
}
