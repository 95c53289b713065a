package gradus.gpu;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CudaToolkitTest {

    @Test
    void librariesAreSoughtOnTheLoadersPathAndThenUnderEachRoot(@TempDir Path root) throws IOException {
        Path toolkit = Files.createFile(
                Files.createDirectories(root.resolve("toolkit/bin/x64")).resolve("x.dll"));
        Path conda = Files.createFile(
                Files.createDirectories(root.resolve("conda/Library/bin")).resolve("x.dll"));
        Map<String, String> environment = Map.of(
                "CUDA_HOME", root.resolve("absent").toString(),
                "CUDA_PATH", root.resolve("toolkit").toString(),
                "CONDA_PREFIX", root.resolve("conda").toString());

        assertThat(CudaToolkit.candidates("x.dll", environment))
                .containsExactly("x.dll", toolkit.toString(), conda.toString());
    }

    @ParameterizedTest
    @CsvSource({
        "VIRTUAL_ENV,  venv,     venv/lib/python3.12/site-packages/nvidia/cu13/lib",
        "VIRTUAL_ENV,  venv,     venv/Lib/site-packages/nvidia/cu13/bin/x86_64",
        "CONDA_PREFIX, env,      env/lib/python3.11/site-packages/nvidia/cuda_nvrtc/lib",
        "HOME,         ada,      ada/.local/lib/python3.10/site-packages/nvidia/cuda_nvrtc/lib",
        "HOME,         ada,      ada/.local/share/gradus/nvidia/cuda_nvrtc/lib",
        "APPDATA,      Roaming,  Roaming/Python/Python312/site-packages/nvidia/cuda_nvrtc/bin",
        "PATH,         local/bin, local/lib/python3.12/dist-packages/nvidia/cublas/lib",
        "PYTHONPATH,   target,   target/nvidia/cu13/lib"
    })
    void whatPipInstalledIsFound(String variable, String value, String folder, @TempDir Path root) throws IOException {
        Path library =
                Files.createFile(Files.createDirectories(root.resolve(folder)).resolve("x.so"));

        assertThat(CudaToolkit.candidates(
                        "x.so", Map.of(variable, root.resolve(value).toString())))
                .containsExactly("x.so", library.toString());
    }
}
