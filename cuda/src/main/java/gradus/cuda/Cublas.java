package gradus.cuda;

import gradus.core.Rung;
import gradus.core.Tier;
import gradus.cuda.cublas.CublasVariant;

/** The GPU rungs' yardstick: NVIDIA's SGEMM in true FP32, and then a search of C. */
public final class Cublas extends CublasVariant {

    @Override
    public Rung rung() {
        return new Rung("cublas", Tier.GPU, 10, "NVIDIA's FP32 library, then a search kernel");
    }
}
