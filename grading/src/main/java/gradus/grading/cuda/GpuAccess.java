package gradus.grading.cuda;

import static java.util.stream.Collectors.joining;

import gradus.core.Settings;
import gradus.gpu.Gpu;
import gradus.grading.sandbox.Launch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** What a confined child needs to use the GPU and NVRTC that this process has found, and no more. */
final class GpuAccess {
    /** The driver's context and the compiler, which live outside the Java heap. */
    private static final int NATIVE_MB = 2048;

    private static final List<String> VARIABLES =
            List.of("CUDA_VISIBLE_DEVICES", "CUDA_DEVICE_ORDER", "CUDA_PATH", "CONDA_PREFIX");
    private static final Path MAPPINGS = Path.of("/proc/self/maps");

    private GpuAccess() {}

    static Launch launch(Class<?> main, String... arguments) throws IOException {
        Map<String, String> environment = new HashMap<>(System.getenv());
        environment.keySet().retainAll(VARIABLES);
        if (!Files.exists(MAPPINGS)) {
            return new Launch(main, List.of(arguments), List.of(), List.of(), environment, NATIVE_MB);
        }
        var _ = Gpu.obstacle(Settings.defaults()); // Loads the driver, which also makes its device files.
        List<Path> folders = libraryFolders();
        environment.put("LD_LIBRARY_PATH", folders.stream().map(Path::toString).collect(joining(":")));
        return new Launch(main, List.of(arguments), folders, devices(), environment, NATIVE_MB);
    }

    private static List<Path> libraryFolders() throws IOException {
        try (Stream<String> mappings = Files.lines(MAPPINGS)) {
            return mappings.filter(line -> line.matches(".* /.*/lib(cuda|nvrtc|nvidia)[^/]*"))
                    .map(line -> Path.of(line.substring(line.indexOf('/'), line.lastIndexOf('/'))))
                    .distinct()
                    .toList();
        }
    }

    /** Under WSL the GPU is dxg. */
    private static List<Path> devices() throws IOException {
        try (Stream<Path> devices = Files.list(Path.of("/dev"))) {
            return devices.filter(path -> path.toString().matches("/dev/(nvidia.*|dxg)"))
                    .toList();
        }
    }
}
