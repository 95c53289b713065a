package gradus.gpu;

import gradus.platform.NativeLibrary;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/** Finds the shared libraries of NVIDIA's toolkit, whether NVIDIA's installer, conda or pip put them there. */
public final class CudaToolkit {
    public static final boolean WINDOWS = System.getProperty("os.name").startsWith("Windows");

    /** Under the home folder. Many systems refuse pip install --user, but none a folder that is named with --target. */
    static final String OWN_PACKAGES = ".local/share/gradus";

    private static final List<String> ROOT_VARIABLES = List.of("CUDA_HOME", "CUDA_PATH", "CONDA_PREFIX");
    private static final List<String> FOLDERS = List.of("lib64", "lib", "bin", "bin/x64", "bin/x86_64", "Library/bin");

    /** Where pip puts packages under a Python's prefix. A name that ends with a star stands for all that start so. */
    private static final List<String> SITE_PACKAGES = List.of(
            "lib/python3*/site-packages", "lib/python3*/dist-packages", "Lib/site-packages", "Python3*/site-packages");

    private CudaToolkit() {}

    /** A library of the CUDA toolkit, from the loader's path or else from the usual places of a toolkit. */
    public static Optional<NativeLibrary> find(String linuxName, String windowsName) {
        return NativeLibrary.find(candidates(WINDOWS ? windowsName : linuxName, System.getenv()));
    }

    static List<String> candidates(String name, Map<String, String> environment) {
        List<String> candidates = new ArrayList<>(List.of(name));
        Stream<Path> toolkits = Stream.concat(
                        ROOT_VARIABLES.stream().map(environment::get), Stream.of("/usr/local/cuda", "/opt/cuda"))
                .filter(Objects::nonNull)
                .map(Path::of);
        Stream.concat(toolkits, pipPackages(environment))
                .flatMap(root -> FOLDERS.stream().map(folder -> root.resolve(folder, name)))
                .filter(Files::isRegularFile)
                .distinct()
                .forEach(file -> candidates.add(file.toAbsolutePath().toString()));
        return candidates;
    }

    /** Folders such as nvidia/cu13 and nvidia/cuda_nvrtc: of the active environment, the user, and the path's Pythons. */
    private static Stream<Path> pipPackages(Map<String, String> environment) {
        Stream<Path> prefixes = Stream.of(
                        paths(environment, "VIRTUAL_ENV"),
                        paths(environment, "CONDA_PREFIX"),
                        paths(environment, "HOME").map(home -> home.resolve(".local")),
                        paths(environment, "APPDATA").map(data -> data.resolve("Python")),
                        paths(environment, "PATH").flatMap(bin -> Stream.of(bin.resolveSibling(""), bin)))
                .flatMap(each -> each);
        Stream<Path> sites = prefixes.flatMap(prefix -> SITE_PACKAGES.stream().flatMap(site -> expand(prefix, site)));
        return Stream.of(
                        paths(environment, "PYTHONPATH"),
                        paths(environment, "HOME").map(home -> home.resolve(OWN_PACKAGES)),
                        sites)
                .flatMap(each -> each)
                .flatMap(site -> expand(site, "nvidia/cu*"));
    }

    /** Only absolute paths count, since a library is code, and the current folder may be anybody's. */
    static Stream<Path> paths(Map<String, String> environment, String variable) {
        String value =
                environment.getOrDefault(variable, variable.equals("PATH") ? environment.getOrDefault("Path", "") : "");
        return Arrays.stream(value.split(File.pathSeparator))
                .map(File::new)
                .filter(File::isAbsolute)
                .map(File::toPath);
    }

    private static Stream<Path> expand(Path folder, String pattern) {
        Stream<Path> found = Stream.of(folder);
        for (String name : pattern.split("/", -1)) {
            found = name.endsWith("*")
                    ? found.flatMap(parent -> startingWith(parent, name.replace("*", "")))
                    : found.map(parent -> parent.resolve(name));
        }
        return found;
    }

    private static Stream<Path> startingWith(Path folder, String start) {
        File[] files = folder.toFile().listFiles((_, name) -> name.startsWith(start));
        return files == null
                ? Stream.empty()
                : Arrays.stream(files).map(File::toPath).sorted(Comparator.reverseOrder());
    }
}
