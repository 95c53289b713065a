package gradus.cuda.splitk;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import gradus.core.matmul.Shape;
import gradus.gpu.InstalledNvrtc;
import gradus.gpu.KernelSource;
import gradus.gpu.Nvrtc;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** KernelsCompileTest sees only the default tile of splitk.cu. This compiles the others, which needs no GPU. */
@Tag("slow")
@Execution(ExecutionMode.CONCURRENT)
class TilesCompileTest {

    /** Turing has no asynchronous copy and the least shared memory. Ampere's code serves every later GPU. */
    @ParameterizedTest
    @EnumSource
    void compilesUnalignedForTuringAndAlignedForAmpere(SplitKTile tile) {
        assertCompiles(tile, Shape.square(1), 75);
        assertCompiles(tile, Shape.square(4), 80);
    }

    private static void assertCompiles(SplitKTile tile, Shape shape, int capability) {
        Nvrtc nvrtc = InstalledNvrtc.get();
        KernelSource source = KernelSource.load("splitk.cu").defining(tile.macros(shape));

        assertThat(new String(nvrtc.compile(source, nvrtc.target(capability)), ISO_8859_1))
                .contains(".text.multiply_parts");
    }
}
