package gradus.gpu;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import gradus.core.RunFailedException;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class NvrtcTest {
    private static final String KERNEL = "#include \"value.cuh\"\nextern \"C\" __global__ void put(int* p) { *p = V; }";

    @Test
    void aCompileErrorShowsTheLog() {
        Nvrtc nvrtc = InstalledNvrtc.get();
        assertThatThrownBy(() -> nvrtc.compile(source(KERNEL, "typo"), "sm_75"))
                .isInstanceOf(RunFailedException.class)
                .hasMessageContainingAll("put.cu does not compile for sm_75", "put.cu(2)", "\"typo\" is undefined");
    }

    @Test
    void anEditedKernelOrHeaderOrAnotherTargetIsCompiledAfresh(@TempDir Path folder) {
        Nvrtc nvrtc = InstalledNvrtc.get();
        KernelCache cache = new KernelCache(folder);
        byte[] first = cache.compile(nvrtc, source(KERNEL, "1"), "sm_75");

        assertThat(cache.compile(nvrtc, source(KERNEL, "1"), "sm_75")).isEqualTo(first);
        assertThat(cache.compile(nvrtc, source(KERNEL, "2"), "sm_75")).isNotEqualTo(first);
        assertThat(cache.compile(nvrtc, source(KERNEL.replace("*p =", "*p +="), "1"), "sm_75"))
                .isNotEqualTo(first);
        assertThat(cache.compile(nvrtc, source(KERNEL, "1"), "sm_80")).isNotEqualTo(first);
        assertThat(folder.toFile().list()).hasSize(4);
    }

    @Test
    void aGpuNewerThanTheCompilerGetsPtx() {
        Nvrtc nvrtc = InstalledNvrtc.get();
        assertThat(nvrtc.target(86)).isEqualTo("sm_86");
        assertThat(nvrtc.target(90)).isEqualTo("sm_90a");
        assertThat(new String(nvrtc.compile(source(KERNEL, "1"), nvrtc.target(990)), ISO_8859_1))
                .contains(".entry put")
                .endsWith("\0");
    }

    @Test
    void aSourceBringsTheHeadersOfItsHeaders() {
        assertThat(KernelSource.load("naive.cu").headers()).containsOnlyKeys("product.cuh", "search.cuh");
        assertThatThrownBy(() -> KernelSource.load("absent.cu")).hasMessageStartingWith("There is no kernel file");
    }

    private static KernelSource source(String text, String value) {
        return new KernelSource("put.cu", text, new TreeMap<>(Map.of("value.cuh", "#define V " + value)));
    }
}
