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
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The few functions of the system's OpenBLAS that the yardstick calls.
 *
 * @param kernel the one that OpenBLAS chose for this CPU, such as "SkylakeX". Its speed can double with the right one
 * @param mostThreads as the library was built: 1 for a serial build, which takes any thread count and ignores it
 */
record OpenBlas(MethodHandle sgemm, MethodHandle setThreads, String kernel, int mostThreads) {
    /** On Fedora and RHEL, plain libopenblas is the serial build, and the p and o builds have threads. */
    private static final List<String> NAMES = List.of(
            "libopenblasp.so.0",
            "libopenblaso.so.0",
            "libopenblas.so.0",
            "libopenblas.dylib",
            "/opt/homebrew/opt/openblas/lib/libopenblas.dylib",
            "/usr/local/opt/openblas/lib/libopenblas.dylib",
            "libopenblas.dll",
            "openblas.dll");

    private static final int ROW_MAJOR = 101;
    private static final int NO_TRANSPOSE = 111;

    private static final Pattern BUILT_FOR = Pattern.compile("MAX_THREADS=(\\d{1,9})");

    static final Optional<OpenBlas> INSTALLED = find(NAMES);

    /** The first of these libraries that has the C interface, CBLAS. */
    static Optional<OpenBlas> find(List<String> names) {
        return NativeLibrary.find(
                        names,
                        "cblas_sgemm",
                        "openblas_set_num_threads",
                        "openblas_get_parallel",
                        "openblas_get_corename",
                        "openblas_get_config")
                .map(OpenBlas::of);
    }

    private static OpenBlas of(NativeLibrary library) {
        FunctionDescriptor signature = FunctionDescriptor.ofVoid(JAVA_INT, JAVA_INT, JAVA_INT) // Order, transposes.
                .appendArgumentLayouts(JAVA_INT, JAVA_INT, JAVA_INT) // m, n, k.
                .appendArgumentLayouts(JAVA_FLOAT, ADDRESS, JAVA_INT, ADDRESS, JAVA_INT) // Alpha, A, lda, B, ldb.
                .appendArgumentLayouts(JAVA_FLOAT, ADDRESS, JAVA_INT); // Beta, C, ldc.
        // A critical call may take Java arrays, so OpenBLAS works on the very memory that our rungs get, uncopied.
        MethodHandle sgemm = library.function("cblas_sgemm", signature, Linker.Option.critical(true));
        MethodHandle setThreads = library.function("openblas_set_num_threads", FunctionDescriptor.ofVoid(JAVA_INT));

        Matcher builtFor = BUILT_FOR.matcher(text(library, "openblas_get_config"));
        boolean serial = library.call("openblas_get_parallel") == 0;
        int most = serial ? 1 : builtFor.find() ? Integer.parseInt(builtFor.group(1)) : Integer.MAX_VALUE;
        return new OpenBlas(sgemm, setThreads, text(library, "openblas_get_corename"), most);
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

    private static String text(NativeLibrary library, String function) {
        MethodHandle getter = library.function(function, FunctionDescriptor.of(ADDRESS));
        try {
            MemorySegment text = (MemorySegment) getter.invokeExact();
            return text.reinterpret(Long.MAX_VALUE).getString(0);
        } catch (Throwable e) {
            throw new RunFailedException("OpenBLAS failed: " + e, e);
        }
    }
}
