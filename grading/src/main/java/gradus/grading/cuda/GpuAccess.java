package gradus.grading.cuda;

import static java.util.stream.Collectors.joining;

import gradus.core.Settings;
import gradus.gpu.CommandCompiler;
import gradus.gpu.Gpu;
import gradus.gpu.KernelCompiler;
import gradus.grading.sandbox.Launch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** What a confined child needs to use the GPU and the compiler that this process has found, and no more. */
public final class GpuAccess {
    /** The driver's context and the compiler, which live outside the Java heap. */
    private static final int NATIVE_MB = 2048;

    private static final List<String> VARIABLES = List.of(
            "CUDA_VISIBLE_DEVICES",
            "CUDA_DEVICE_ORDER",
            "CUDA_HOME",
            "CUDA_PATH",
            "CONDA_PREFIX",
            "VIRTUAL_ENV",
            "APPDATA");
    private static final Path MAPPINGS = Path.of("/proc/self/maps");

    private GpuAccess() {}

    public static Launch launch(Class<?> main, String... arguments) throws IOException {
        Map<String, String> environment = new HashMap<>(System.getenv());
        environment.keySet().retainAll(VARIABLES);
        List<Path> readable = new ArrayList<>();
        if (KernelCompiler.findForSimulator().orElse(null) instanceof CommandCompiler compiler) {
            environment.put(KernelCompiler.VARIABLE, compiler.location());
            // A compiler's headers and libraries lie beside its bin folder.
            Stream.of(compiler.program(), compiler.program().toRealPath())
                    .map(program -> program.resolve("../..").normalize())
                    .filter(prefix -> Files.isDirectory(prefix.resolve("include")))
                    .forEach(readable::add);
            // Nothing can be mounted on a link, such as Debian's /usr/bin/clang++, so its folder stands for it.
            Path program = compiler.program();
            readable.add(Files.isSymbolicLink(program) ? program.resolveSibling("") : program);
            readable.add(program.toRealPath());
            readable.add(Path.of("/usr/include")); // nvcc reads the host compiler's headers.
        }
        if (!Files.exists(MAPPINGS)) {
            return new Launch(main, List.of(arguments), readable, List.of(), environment, NATIVE_MB);
        }
        var _ = Gpu.obstacle(Settings.defaults()); // Loads the driver, which also makes its device files.
        List<Path> folders = libraryFolders();
        readable.addAll(folders);
        environment.put("LD_LIBRARY_PATH", folders.stream().map(Path::toString).collect(joining(":")));
        return new Launch(main, List.of(arguments), readable, devices(), environment, NATIVE_MB);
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
