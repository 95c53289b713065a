package gradus.platform;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import gradus.core.RunFailedException;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.invoke.MethodHandle;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/** A shared library, called through {@code java.lang.foreign}. It stays loaded for good. */
public final class NativeLibrary {
    public static final NativeLibrary LIBC =
            new NativeLibrary("The C library", Linker.nativeLinker().defaultLookup());

    private final String location;
    private final SymbolLookup symbols;
    private final Map<String, MethodHandle> functions = new ConcurrentHashMap<>();

    private NativeLibrary(String location, SymbolLookup symbols) {
        this.location = location;
        this.symbols = symbols;
    }

    /** The first of these paths, or names on the system loader's path, that loads and has all the required symbols. */
    public static Optional<NativeLibrary> find(List<String> locations, String... required) {
        return locations.stream()
                .flatMap(location -> open(location).stream())
                .filter(library -> Arrays.stream(required).allMatch(library::has))
                .findFirst();
    }

    public static Optional<NativeLibrary> open(String location) {
        try {
            return Optional.of(new NativeLibrary(location, SymbolLookup.libraryLookup(location, Arena.global())));
        } catch (IllegalArgumentException notLoadable) {
            return Optional.empty();
        }
    }

    /** The C library's copy, which unlike the JVM's can use streaming stores. */
    public static void memcpy(MemorySegment to, MemorySegment from, long bytes) {
        final class Linked { // Only if it is used.
            static final MethodHandle MEMCPY =
                    LIBC.function("memcpy", FunctionDescriptor.ofVoid(ADDRESS, ADDRESS, JAVA_LONG));
        }
        try {
            Linked.MEMCPY.invokeExact(to, from, bytes);
        } catch (Throwable e) {
            throw new RunFailedException("memcpy could not be called: " + e, e);
        }
    }

    public String location() {
        return location;
    }

    public boolean has(String name) {
        return symbols.find(name).isPresent();
    }

    public MemorySegment symbol(String name) {
        return symbols.find(name)
                .orElseThrow(() -> new RunFailedException(location + " has no function " + name + ". Reinstall it."));
    }

    /** For a function that is called often, or that returns something other than an int. */
    public MethodHandle function(String name, FunctionDescriptor signature, Linker.Option... options) {
        return Linker.nativeLinker().downcallHandle(symbol(name), signature, options);
    }

    /** Calls a function that returns an int. The first call's arguments give its parameters: int, long, float or pointer. */
    public int call(String name, Object... arguments) {
        MethodHandle function = functions.computeIfAbsent(name, _ -> {
            MemoryLayout[] parameters =
                    Arrays.stream(arguments).map(NativeLibrary::layout).toArray(MemoryLayout[]::new);
            return function(name, FunctionDescriptor.of(JAVA_INT, parameters));
        });
        try {
            return (int) function.invokeWithArguments(arguments);
        } catch (Throwable e) {
            throw new IllegalStateException(name + " was called with the wrong arguments", e);
        }
    }

    private static MemoryLayout layout(Object argument) {
        return switch (argument) {
            case Integer _ -> JAVA_INT;
            case Long _ -> JAVA_LONG;
            case Float _ -> JAVA_FLOAT;
            default -> ADDRESS;
        };
    }
}
