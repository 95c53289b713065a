package gradus.harness.matmul;

import gradus.core.matmul.Operand;

/**
 * Some cells of A·B in float64, where the given rows meet the given columns, and the same cells of |A||B|. The product
 * of two floats is exact in float64, so only the sums round, some 2²⁹ times finer than a variant's.
 *
 * @param magnitudes of finite terms only, so that an infinite input is not mistaken for an overflow, which is exempt
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
record Reference(double[][] values, double[][] magnitudes) {

    static Reference of(Operand a, Operand b, int[] rows, int[] cols) {
        double[][] values = new double[rows.length][cols.length];
        double[][] magnitudes = new double[rows.length][cols.length];
        double[] bRow = new double[cols.length];
        double[] bMagnitudes = new double[cols.length];
        for (int p = 0; p < a.cols(); p++) {
            for (int j = 0; j < cols.length; j++) {
                bRow[j] = b.get(p, cols[j]);
                bMagnitudes[j] = finiteMagnitude(bRow[j]);
            }
            for (int i = 0; i < rows.length; i++) {
                double aip = a.get(rows[i], p);
                addScaled(values[i], aip, bRow);
                addScaled(magnitudes[i], finiteMagnitude(aip), bMagnitudes);
            }
        }
        return new Reference(values, magnitudes);
    }

    /** No cell of |A||B| is larger than this, which takes O(n²) where the largest cell itself would take O(n³). */
    static double magnitudeBound(Operand a, Operand b) {
        double[] largestInRowOfB = new double[b.rows()];
        for (int p = 0; p < b.rows(); p++) {
            for (int j = 0; j < b.cols(); j++) {
                largestInRowOfB[p] = Math.max(largestInRowOfB[p], finiteMagnitude(b.get(p, j)));
            }
        }
        double bound = 0;
        for (int i = 0; i < a.rows(); i++) {
            double sum = 0;
            for (int p = 0; p < a.cols(); p++) {
                sum += finiteMagnitude(a.get(i, p)) * largestInRowOfB[p];
            }
            bound = Math.max(bound, sum);
        }
        return bound;
    }

    private static void addScaled(double[] sums, double scale, double[] terms) {
        for (int j = 0; j < sums.length; j++) {
            sums[j] += scale * terms[j];
        }
    }

    private static double finiteMagnitude(double value) {
        return Double.isFinite(value) ? Math.abs(value) : 0;
    }
}
