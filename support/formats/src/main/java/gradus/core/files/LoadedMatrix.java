package gradus.core.files;

import gradus.core.matmul.Matrix;
import gradus.formats.RoundingLoss;

/** A matrix from a file, and what its values lost in float32. */
public record LoadedMatrix(Matrix matrix, RoundingLoss loss) {}
