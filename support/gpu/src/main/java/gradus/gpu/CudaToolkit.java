package gradus.gpu;

import gradus.platform.NativeLibrary;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/** Finds the shared libraries of NVIDIA's toolkit. */
public final class CudaToolkit {
    public static final boolean WINDOWS = System.getProperty("os.name").startsWith("Windows");

    private static final List<String> ROOT_VARIABLES = List.of("CUDA_HOME", "CUDA_PATH", "CONDA_PREFIX");
    private static final List<String> FOLDERS = List.of("lib64", "lib", "bin", "bin/x64", "Library/bin");

    private CudaToolkit() {}

    /** A library of the CUDA toolkit, from the loader's path or else from the usual places of a toolkit. */
    public static Optional<NativeLibrary> find(String linuxName, String windowsName) {
        return NativeLibrary.find(candidates(WINDOWS ? windowsName : linuxName, System.getenv()));
    }

    static List<String> candidates(String name, Map<String, String> environment) {
        List<String> candidates = new ArrayList<>(List.of(name));
        Stream.concat(ROOT_VARIABLES.stream().map(environment::get), Stream.of("/usr/local/cuda", "/opt/cuda"))
                .filter(Objects::nonNull)
                .flatMap(root -> FOLDERS.stream().map(folder -> Path.of(root, folder, name)))
                .filter(Files::isRegularFile)
                .forEach(file -> candidates.add(file.toAbsolutePath().toString()));
        return candidates;
    }
}
