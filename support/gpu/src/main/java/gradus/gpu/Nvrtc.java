package gradus.gpu;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.nio.charset.StandardCharsets.UTF_8;

import gradus.core.RunFailedException;
import gradus.platform.NativeLibrary;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/** NVIDIA's run-time compiler, which turns CUDA C++ into machine code. It needs no GPU and no driver. */
public final class Nvrtc implements KernelCompiler {
    private static final int COMPILATION_ERROR = 6;
    private static final Map<Integer, Optional<Nvrtc>> BY_MAJOR_VERSION = new ConcurrentHashMap<>();

    private final NativeLibrary library;
    private final Version version;

    private Nvrtc(NativeLibrary library) {
        this.library = library;
        MemorySegment major = Arena.ofAuto().allocate(JAVA_INT),
                minor = Arena.ofAuto().allocate(JAVA_INT);
        call("nvrtcVersion", major, minor);
        version = new Version(major.get(JAVA_INT, 0), minor.get(JAVA_INT, 0));
        // NVRTC asks the loader for this companion by name, which fails off the loader's path unless it is loaded.
        var _ = CudaToolkit.find("libnvrtc-builtins.so." + version, "nvrtc-builtins64_" + version.digits() + ".dll");
    }

    /** The newest NVRTC whose code this machine's driver can load; with no driver, the newest there is. */
    public static Optional<Nvrtc> find() {
        return NvidiaDriver.toolkitVersions().stream()
                .flatMap(major -> BY_MAJOR_VERSION.computeIfAbsent(major, Nvrtc::load).stream())
                .findFirst();
    }

    /** What to say when {@link #find} finds none. */
    public static String missing() {
        return NvidiaDriver.missingFromToolkit("NVRTC, the kernel compiler,", "cuda-nvrtc");
    }

    static Optional<Nvrtc> load(int major) {
        return CudaToolkit.find("libnvrtc.so." + major, "nvrtc64_" + major + "0_0.dll")
                .map(Nvrtc::new);
    }

    public Version version() {
        return version;
    }

    @Override
    public String name() {
        return "NVRTC " + version;
    }

    @Override
    public String location() {
        return library.location();
    }

    /** The compute capabilities for which this NVRTC makes machine code, ascending, such as 75 and 90. */
    List<Integer> architectures() {
        MemorySegment count = Arena.ofAuto().allocate(JAVA_INT);
        call("nvrtcGetNumSupportedArchs", count);
        MemorySegment architectures = Arena.ofAuto().allocate(JAVA_INT, count.get(JAVA_INT, 0));
        call("nvrtcGetSupportedArchs", architectures);
        return Arrays.stream(architectures.toArray(JAVA_INT)).boxed().toList();
    }

    /** The target for a GPU: its own machine code or, if it is newer than this NVRTC, PTX for the driver to finish. */
    public String target(int capability) {
        List<Integer> known = architectures();
        if (known.contains(capability)) {
            return capability == 90 ? "sm_90a" : "sm_" + capability; // Only the "a" target has wgmma.
        }
        return "compute_" + known.stream().filter(older -> older < capability).reduce(75, Math::max);
    }

    @Override
    public byte[] compile(KernelSource source, String target) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment handle = arena.allocate(ADDRESS);
            call(
                    "nvrtcCreateProgram",
                    handle,
                    arena.allocateFrom(source.text()),
                    arena.allocateFrom(source.name()),
                    source.headers().size(),
                    strings(arena, source.headers().values()),
                    strings(arena, source.headers().keySet()));
            try {
                MemorySegment program = handle.get(ADDRESS, 0);
                List<String> options = options(target);
                int status = library.call("nvrtcCompileProgram", program, options.size(), strings(arena, options));
                if (status != 0) {
                    String log = new String(output(arena, program, "nvrtcGetProgramLog"), UTF_8).trim();
                    String cause = status == COMPILATION_ERROR ? "" : " (status " + status + ")";
                    throw new RunFailedException(source.name() + " does not compile for " + target + ". " + name()
                            + " says" + cause + ":\n" + log);
                }
                return target.startsWith("sm_")
                        ? output(arena, program, "nvrtcGetCUBIN")
                        : source.withOwnFileNames(output(arena, program, "nvrtcGetPTX"));
            } finally {
                call("nvrtcDestroyProgram", handle);
            }
        }
    }

    /** No fast-math: it would flush subnormals. Line numbers cost no speed, and ncu and the sanitizer show them. */
    @Override
    public List<String> options(String target) {
        List<String> options = new ArrayList<>(List.of("--gpu-architecture=" + target, "--std=c++17"));
        // With line numbers, the assembler of 12.0 crashes the process on some kernels for Hopper.
        if (!(version.equals(new Version(12, 0)) && target.startsWith("sm_90"))) {
            options.add("--generate-line-info");
        }
        return options;
    }

    private byte[] output(Arena arena, MemorySegment program, String getter) {
        MemorySegment size = arena.allocate(JAVA_LONG);
        call(getter + "Size", program, size);
        MemorySegment bytes = arena.allocate(size.get(JAVA_LONG, 0));
        call(getter, program, bytes);
        return bytes.toArray(JAVA_BYTE);
    }

    private static MemorySegment strings(Arena arena, Collection<String> strings) {
        MemorySegment array = arena.allocate(ADDRESS, strings.size());
        int index = 0;
        for (String string : strings) {
            array.setAtIndex(ADDRESS, index++, arena.allocateFrom(string));
        }
        return array;
    }

    private void call(String function, Object... arguments) {
        int status = library.call(function, arguments);
        if (status != 0) {
            throw new RunFailedException(
                    function + " failed with status " + status + ". Check the installation of " + location() + ".");
        }
    }
}
