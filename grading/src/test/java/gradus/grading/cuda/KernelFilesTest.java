package gradus.grading.cuda;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import gradus.grading.sandbox.SubmissionFailure;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class KernelFilesTest {

    @Test
    void takesOnlyTheSubmissionsOwnHeadersThatTheKernelIncludes() {
        KernelFiles files = KernelFiles.of(
                Map.of(
                        "src/matmul.cu", "// #include <cstdio>\n#include \"mine.cuh\" // __shfl_sync\nint included;",
                        "src/mine.cuh", "# include \"product.cuh\"\n#include \"mine.cuh\"\n__shared__ /* atomicMin */",
                        "src/product.cuh", "edited",
                        "src/main.cu", "#include <vector>"),
                "matmul.cu");
        assertThat(files.texts()).containsOnlyKeys("matmul.cu", "mine.cuh");
        assertThat(files.words()).contains("__shared__").doesNotContain("atomicMin", "__shfl_sync", "edited");
    }

    @Test
    void theUsualHeadersOfCAreStoodInForOnTheirOwnLines() {
        String text = "#include <stdio.h>\r\n# include<cfloat> // FLT_MAX\n#include \"cuda_runtime.h\"\nint x;";
        assertThat(KernelFiles.of(Map.of("matmul.cu", text), "matmul.cu").texts())
                .containsOnly(
                        Map.entry(
                                "matmul.cu",
                                "#include \"standard.cuh\"\r\n# include\"standard.cuh\" // FLT_MAX\n#include \"standard.cuh\"\nint x;"));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "#include <cublas.h>",
                "#include \"../solution/matmul.cu\"",
                "#define FILE \"other\"\n#include FILE",
                "#inc\\\nlude \"other\"",
                "%:include \"other\"",
                "# /* a\nb */ include \"other\"",
                "/*\n// */ #include \"other\"",
                "#include_next \"other\""
            })
    void refusesAnyOtherFileHoweverItIsSpelt(String text) {
        assertThatThrownBy(() -> KernelFiles.of(Map.of("matmul.cu", text), "matmul.cu"))
                .isInstanceOf(SubmissionFailure.class)
                .hasMessageContaining("does not allow");
    }
}
