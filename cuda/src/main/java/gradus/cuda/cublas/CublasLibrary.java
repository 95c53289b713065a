package gradus.cuda.cublas;

import static java.lang.foreign.ValueLayout.JAVA_INT;

import gradus.core.matmul.Shape;
import gradus.cuda.matmul.Multiplier;
import gradus.cuda.matmul.ProductArgs;
import gradus.gpu.CudaToolkit;
import gradus.gpu.DeviceArena;
import gradus.gpu.Gpu;
import gradus.gpu.GpuStream;
import gradus.gpu.Kernel;
import gradus.gpu.NvidiaDriver;
import gradus.gpu.Version;
import gradus.platform.NativeLibrary;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/** An installed cuBLAS. Its product is SGEMM and then the search of scan.cu. */
public final class CublasLibrary implements Multiplier.Factory {
    private static final int SCAN_THREADS = 256;
    private static final int SCAN_BLOCKS_PER_MULTIPROCESSOR = 4;
    private static final Map<Integer, Optional<CublasLibrary>> BY_MAJOR_VERSION = new ConcurrentHashMap<>();

    private final NativeLibrary library;
    private final Version version;

    CublasLibrary(NativeLibrary library) {
        this.library = library;
        this.version = new Version(property(0), property(1));
    }

    /** The newest cuBLAS that this machine's driver can run. */
    public static Optional<CublasLibrary> find() {
        return NvidiaDriver.toolkitVersions().stream()
                .flatMap(major -> BY_MAJOR_VERSION.computeIfAbsent(major, CublasLibrary::load).stream())
                .findFirst();
    }

    /** What to say when {@link #find} finds none. */
    public static String missing() {
        return NvidiaDriver.missingFromToolkit("cuBLAS", "libcublas");
    }

    private static Optional<CublasLibrary> load(int major) {
        // cuBLAS needs this companion, which Windows would not look for in the same folder.
        var _ = CudaToolkit.find("libcublasLt.so." + major, "cublasLt64_" + major + ".dll");
        return CudaToolkit.find("libcublas.so." + major, "cublas64_" + major + ".dll")
                .map(CublasLibrary::new);
    }

    public Version version() {
        return version;
    }

    public String location() {
        return library.location();
    }

    @Override
    public long workspaceBytes(Shape shape) {
        return Sgemm.SCRATCH_BYTES;
    }

    @Override
    public Multiplier create(DeviceArena workspace, Shape shape) {
        boolean jcublas = version.major() == 12;
        Sgemm sgemm = jcublas ? Sgemm.throughJcublas(workspace) : Sgemm.throughForeignCalls(library, workspace);
        Gpu gpu = workspace.gpu();
        Kernel scan = gpu.kernel("scan.cu", "scan");
        int blocks = Math.min(
                SCAN_BLOCKS_PER_MULTIPROCESSOR * gpu.multiprocessors(),
                Math.ceilDiv(shape.m() * shape.n(), 4 * SCAN_THREADS));
        return new Multiplier() {
            @Override
            public boolean takesPanels() {
                return false; // cuBLAS picks its order of summation by shape.
            }

            @Override
            public void multiply(GpuStream stream, ProductArgs panel) {
                gpu.bind();
                sgemm.queue(panel);
                scan.launch(stream, blocks, SCAN_THREADS, panel);
            }

            @Override
            public Optional<String> detail() {
                return Optional.of("cuBLAS " + version + (jcublas ? " through JCublas" : ""));
            }
        };
    }

    private int property(int which) {
        MemorySegment value = Arena.ofAuto().allocate(JAVA_INT);
        Sgemm.check(library.call("cublasGetProperty", which, value));
        return value.get(JAVA_INT, 0);
    }
}
