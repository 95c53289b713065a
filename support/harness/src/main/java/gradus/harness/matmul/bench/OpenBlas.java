package gradus.harness.matmul.bench;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static java.lang.foreign.ValueLayout.JAVA_INT;

import gradus.core.RunFailedException;
import gradus.core.matmul.Shape;
import gradus.platform.NativeLibrary;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.util.List;
import java.util.Optional;

/** The three functions of the system's OpenBLAS that the yardstick calls. */
final class OpenBlas {
    private static final List<String> NAMES = List.of(
            "libopenblas.so.0",
            "libopenblas.dylib",
            "/opt/homebrew/opt/openblas/lib/libopenblas.dylib",
            "/usr/local/opt/openblas/lib/libopenblas.dylib",
            "libopenblas.dll",
            "openblas.dll");

    private static final int ROW_MAJOR = 101;
    private static final int NO_TRANSPOSE = 111;

    static final Optional<OpenBlas> INSTALLED = NativeLibrary.find(
                    NAMES, "cblas_sgemm", "openblas_set_num_threads", "openblas_get_corename")
            .map(OpenBlas::new);

    private final MethodHandle sgemm;
    private final MethodHandle setThreads;
    private final MethodHandle coreName;

    private OpenBlas(NativeLibrary library) {
        // A critical call may take Java arrays, so OpenBLAS works on the very memory that our rungs get, uncopied.
        sgemm = library.function(
                "cblas_sgemm",
                FunctionDescriptor.ofVoid(
                        JAVA_INT,
                        JAVA_INT,
                        JAVA_INT,
                        JAVA_INT,
                        JAVA_INT,
                        JAVA_INT,
                        JAVA_FLOAT,
                        ADDRESS,
                        JAVA_INT,
                        ADDRESS,
                        JAVA_INT,
                        JAVA_FLOAT,
                        ADDRESS,
                        JAVA_INT),
                Linker.Option.critical(true));
        setThreads = library.function("openblas_set_num_threads", FunctionDescriptor.ofVoid(JAVA_INT));
        coreName = library.function("openblas_get_corename", FunctionDescriptor.of(ADDRESS));
    }

    void multiply(Shape shape, float[] a, float[] b, float[] c, int threads) {
        int m = shape.m(), n = shape.n(), k = shape.k();
        MemorySegment inA = MemorySegment.ofArray(a), inB = MemorySegment.ofArray(b), outC = MemorySegment.ofArray(c);
        try {
            setThreads.invokeExact(threads);
            sgemm.invokeExact(ROW_MAJOR, NO_TRANSPOSE, NO_TRANSPOSE, m, n, k, 1f, inA, k, inB, n, 0f, outC, n);
        } catch (Throwable e) {
            throw new RunFailedException("OpenBLAS failed: " + e, e);
        }
    }

    /** The kernel that OpenBLAS chose for this CPU, such as "SkylakeX". Its speed can double with the right one. */
    String kernel() {
        try {
            return ((MemorySegment) coreName.invokeExact())
                    .reinterpret(Long.MAX_VALUE)
                    .getString(0);
        } catch (Throwable e) {
            throw new RunFailedException("OpenBLAS failed: " + e, e);
        }
    }
}
