package gradus.cli.bench;

import static org.assertj.core.api.Assertions.assertThat;

import gradus.cli.Faulty;
import gradus.core.Variant;
import gradus.core.matmul.Matmul;
import java.util.List;
import org.junit.jupiter.api.Test;

class DemoRungsTest {
    @Test
    void aGpuTakesThePlaceOfSomeCpuRungsAndAnAddedRungIsAlwaysShown() {
        assertThat(names(false))
                .startsWith("naive", "reordered", "blocked", "simd", "simd-packed", Faulty.NAME, "threads");
        assertThat(names(true))
                .startsWith("naive")
                .contains(Faulty.NAME, "threads", "cuda", "cublas")
                .hasSizeLessThan(10);
    }

    private static List<String> names(boolean gpu) {
        return DemoRungs.of(Matmul.variants(), gpu).stream().map(Variant::name).toList();
    }
}
