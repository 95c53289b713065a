package gradus.core.matmul;

import java.io.Serializable;

/** One cell of C, with zero-based indices. A zero is always reported as +0.0. */
public record Cell(float value, int row, int col) implements Serializable {

    @Override
    public String toString() {
        return value + " at (" + row + ", " + col + ")";
    }
}
