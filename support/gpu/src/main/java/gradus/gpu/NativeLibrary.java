package gradus.gpu;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import gradus.core.RunFailedException;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.SymbolLookup;
import java.lang.invoke.MethodHandle;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** One of NVIDIA's shared libraries, called through {@code java.lang.foreign}. It stays loaded for good. */
public final class NativeLibrary {
    public static final boolean WINDOWS = System.getProperty("os.name").startsWith("Windows");

    private static final List<String> ROOT_VARIABLES = List.of("CUDA_HOME", "CUDA_PATH", "CONDA_PREFIX");
    private static final List<String> FOLDERS = List.of("lib64", "lib", "bin", "bin/x64", "Library/bin");

    private final String location;
    private final SymbolLookup symbols;
    private final Map<String, MethodHandle> functions = new ConcurrentHashMap<>();

    private NativeLibrary(String location) {
        this.location = location;
        this.symbols = SymbolLookup.libraryLookup(location, Arena.global());
    }

    /** The library at this path, or with this name on the system loader's path. */
    public static Optional<NativeLibrary> open(String location) {
        try {
            return Optional.of(new NativeLibrary(location));
        } catch (IllegalArgumentException notLoadable) {
            return Optional.empty();
        }
    }

    /** A library of the CUDA toolkit, from the loader's path or else from the usual places of a toolkit. */
    public static Optional<NativeLibrary> find(String linuxName, String windowsName) {
        return candidates(WINDOWS ? windowsName : linuxName, System.getenv()).stream()
                .flatMap(location -> open(location).stream())
                .findFirst();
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

    public String location() {
        return location;
    }

    /** Calls a function that returns a status. Its parameters are those of the arguments: int, long or pointer. */
    public int call(String name, Object... arguments) {
        MethodHandle function = functions.computeIfAbsent(name, _ -> link(name, arguments));
        try {
            return (int) function.invokeWithArguments(arguments);
        } catch (Throwable e) {
            throw new IllegalStateException(name + " was called with the wrong arguments", e);
        }
    }

    private MethodHandle link(String name, Object[] arguments) {
        MemoryLayout[] parameters = Arrays.stream(arguments)
                .map(argument ->
                        argument instanceof Integer ? JAVA_INT : argument instanceof Long ? JAVA_LONG : ADDRESS)
                .toArray(MemoryLayout[]::new);
        return Linker.nativeLinker()
                .downcallHandle(
                        symbols.find(name)
                                .orElseThrow(() -> new RunFailedException(
                                        location + " has no function " + name + ". Reinstall the CUDA toolkit.")),
                        FunctionDescriptor.of(JAVA_INT, parameters));
    }
}
