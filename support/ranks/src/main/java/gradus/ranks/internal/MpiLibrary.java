package gradus.ranks.internal;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import gradus.core.UnavailableException;
import gradus.platform.NativeLibrary;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.nio.file.Path;
import java.util.Collections;
import java.util.Map;

/**
 * Calls into Open MPI or MPICH. A handle is a pointer in one and an int in the other, but on 64-bit Linux and macOS
 * either travels in a register, and a function ignores arguments that it does not have. So one signature serves all.
 */
public final class MpiLibrary {
    private static final MethodHandle CALL = Linker.nativeLinker()
            .downcallHandle(FunctionDescriptor.of(
                    JAVA_INT, Collections.nCopies(7, JAVA_LONG).toArray(MemoryLayout[]::new)));

    /** Network libraries otherwise take over the signals that the JVM raises in normal running, such as SIGSEGV. */
    private static final Map<String, String> LEAVE_SIGNALS_ALONE =
            Map.of("UCX_HANDLE_ERRORS", "none", "HFI_NO_BACKTRACE", "1", "IPATH_NO_BACKTRACE", "1");

    /** Room for any name or error text that MPI writes. */
    static final int TEXT_BYTES = 1024;

    public final long world;
    public final long byteType;
    final long errorsReturn;
    private final NativeLibrary library;

    MpiLibrary(MpiInstallation.Flavor flavor, Path file) {
        LEAVE_SIGNALS_ALONE.forEach(MpiLibrary::setDefault);
        library = NativeLibrary.open(file.toString())
                .orElseThrow(
                        () -> new UnavailableException(file + " cannot be loaded. Load its module, or reinstall it."));
        boolean openMpi = flavor == MpiInstallation.Flavor.OPEN_MPI;
        world = openMpi ? symbol("ompi_mpi_comm_world").address() : 0x44000000;
        byteType = openMpi ? symbol("ompi_mpi_byte").address() : 0x4c00010d;
        errorsReturn = openMpi ? symbol("ompi_mpi_errors_return").address() : 0x54000001;
    }

    MemorySegment symbol(String name) {
        return library.symbol(name);
    }

    /** Calls a function by its name, and throws unless it succeeds. Handles are longs, and pointers are segments. */
    public void call(String function, Object... arguments) {
        check(library.call(function, arguments));
    }

    /** The same with no look-up and no boxing, for the functions that every message needs. */
    void callFast(MemorySegment function, long a, long b, long c, long d, long e, long f, long g) {
        int error;
        try {
            error = (int) CALL.invokeExact(function, a, b, c, d, e, f, g);
        } catch (Throwable failure) {
            throw new IllegalStateException("a native call failed", failure);
        }
        check(error);
    }

    private void check(int error) {
        if (error != 0) {
            MemorySegment text = Arena.ofAuto().allocate(TEXT_BYTES);
            library.call("MPI_Error_string", error, text, Arena.ofAuto().allocate(JAVA_INT));
            throw new IllegalStateException("MPI reports: " + text.getString(0));
        }
    }

    private static void setDefault(String variable, String value) {
        Arena arena = Arena.ofAuto();
        NativeLibrary.LIBC.call("setenv", arena.allocateFrom(variable), arena.allocateFrom(value), 0);
    }
}
