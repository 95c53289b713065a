package gradus.cuda.tensor;

import gradus.core.matmul.Matrix;
import gradus.core.matmul.Shape;
import java.util.Set;

/** A product to test, with a name for the report. */
record Input(String name, Matrix a, Matrix b) {

    /** Entry {@code p} along k of a row of A or a column of B. */
    interface Lines {
        double at(int line, int p);
    }

    static Input of(String name, Shape shape, Lines rows, Lines cols) {
        Matrix a = Matrix.allocate("A", shape.m(), shape.k()), b = Matrix.allocate("B", shape.k(), shape.n());
        for (int cell = 0; cell < a.values().length; cell++) {
            a.values()[cell] = (float) rows.at(cell / shape.k(), cell % shape.k());
        }
        for (int cell = 0; cell < b.values().length; cell++) {
            b.values()[cell] = (float) cols.at(cell % shape.n(), cell / shape.n());
        }
        return new Input(name, a, b);
    }

    Shape shape() {
        return Shape.of(a, b);
    }

    Input transposed() {
        return of(name + ", transposed", new Shape(b.cols(), a.rows(), a.cols()), (j, p) -> b.get(p, j), a::get);
    }

    /** The largest share of its per-cell limit that any cell's error takes: above 1, C is wrong. */
    double shareOfLimit(float[] c) {
        return shareOfLimit(c, Set.of());
    }

    /** The same for all cells but these. */
    double shareOfLimit(float[] c, Set<Integer> ignored) {
        int n = b.cols(), k = a.cols();
        double worst = 0;
        for (int cell = 0; cell < c.length; cell++) {
            if (ignored.contains(cell)) {
                continue;
            }
            double exact = 0, magnitude = 0;
            for (int p = 0; p < k; p++) {
                double term = (double) a.get(cell / n, p) * b.get(p, cell % n);
                exact += term;
                magnitude += Math.abs(term);
            }
            if (!Double.isFinite(exact)) {
                worst = Double.compare(exact, c[cell]) == 0 ? worst : Double.POSITIVE_INFINITY;
            } else if (magnitude <= Float.MAX_VALUE) {
                double limit = (k + 16) * 0x1p-24 * magnitude + k * 0x1p-149;
                worst = Math.max(worst, Math.abs(c[cell] - exact) / limit);
            }
        }
        return worst;
    }

    @Override
    public String toString() {
        return name + " (" + shape() + ")";
    }
}
