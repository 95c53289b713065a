// Loses: Vector API: Vectors
// Plain loops are right, but they are not the Vector API.
package assignment;

final class Kernel {
    private Kernel() {}

    static void addProduct(Block a, Block b, Block c) {
        for (int i = 0; i < c.rows(); i++) {
            for (int p = 0; p < b.rows(); p++) {
                for (int j = 0; j < c.cols(); j++) {
                    c.cells()[c.index(i, j)] += a.cells()[a.index(i, p)] * b.cells()[b.index(p, j)];
                }
            }
        }
    }
}
