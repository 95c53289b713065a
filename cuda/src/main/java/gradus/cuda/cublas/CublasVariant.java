package gradus.cuda.cublas;

import gradus.core.Settings;
import gradus.core.UnavailableException;
import gradus.cuda.matmul.GpuVariant;
import gradus.cuda.matmul.Multiplier;
import java.util.Optional;

/** A yardstick that multiplies with the installed cuBLAS. */
public abstract class CublasVariant extends GpuVariant {

    @Override
    public Role role() {
        return Role.YARDSTICK;
    }

    @Override
    public Optional<String> obstacle(Settings settings) {
        return super.obstacle(settings)
                .or(() -> CublasLibrary.find().isEmpty() ? Optional.of(CublasLibrary.missing()) : Optional.empty());
    }

    @Override
    public Multiplier.Factory multiplier() {
        return CublasLibrary.find().orElseThrow(() -> new UnavailableException(CublasLibrary.missing()));
    }
}
