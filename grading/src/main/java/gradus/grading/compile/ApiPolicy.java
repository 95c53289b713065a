package gradus.grading.compile;

import static java.util.stream.Collectors.toUnmodifiableSet;

import gradus.core.BadInputException;
import gradus.platform.FileErrors;
import java.lang.module.ModuleFinder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Which of the JDK a submission may call. An entry names a package (without its subpackages), a class (with its nested
 * classes) or a member, and the most specific entry decides. What no entry names is refused, so files, sockets,
 * processes, reflection, class loaders and native code need no list.
 */
public final class ApiPolicy {
    /** Stands for the keyword, as if it were an API. */
    static final String SYNCHRONIZED = "synchronized";

    private static final Set<String> PLAIN = union(
            in("java.", "math nio text time util util.function util.random util.regex util.stream lang.annotation"),
            in(
                    "java.lang.",
                    "Object String StringBuilder StringBuffer CharSequence Appendable Math StrictMath Number Byte Short"
                            + " Integer Long Float Double Character Boolean Void Enum Record Comparable Iterable Runnable Cloneable"
                            + " AutoCloseable ThreadLocal StackTraceElement IO.print IO.println Runtime.getRuntime"
                            + " Runtime.availableProcessors ref.Reference ref.SoftReference ref.WeakReference invoke.SerializedLambda"),
            in(
                    "java.lang.System.",
                    "arraycopy nanoTime currentTimeMillis identityHashCode lineSeparator out err getProperty getenv gc getLogger"),
            in(
                    "java.lang.",
                    "Thread.onSpinWait Thread.yield System$Logger Runtime.totalMemory Runtime.freeMemory Runtime.maxMemory"),
            in(
                    "java.util.logging.",
                    "Level Logger.getLogger Logger.getGlobal Logger.getAnonymousLogger Logger.setLevel Logger.isLoggable"
                            + " Logger.log Logger.severe Logger.warning Logger.info Logger.config Logger.fine Logger.finer Logger.finest"
                            + " Logger.entering Logger.exiting Logger.throwing"),
            in("java.lang.Class.", "desiredAssertionStatus getName getSimpleName isInstance cast"),
            in("java.io.PrintStream.", "print println printf format append write flush"),
            in("java.", "io.Serializable io.Closeable util.concurrent.ThreadLocalRandom util.concurrent.TimeUnit"),
            Set.of(SYNCHRONIZED));

    private static final Set<String> STARTS_THREADS = union(
            in(
                    "java.util.",
                    "Timer Collection.parallelStream stream.BaseStream.parallel stream.StreamSupport stream.Gatherers.mapConcurrent"),
            in("java.util.Arrays.", "parallelSort parallelSetAll parallelPrefix"));

    /** Parts of allowed packages and classes that open files, load classes, reach raw memory or start threads. */
    private static final Set<String> HOLES = union(
            in("java.util.", "Formatter Scanner ServiceLoader ResourceBundle"),
            Set.of("java.lang.foreign.MemorySegment.reinterpret"),
            STARTS_THREADS);

    private static final Set<String> ATOMICS = union(
            in(
                    "java.lang.invoke.",
                    "VarHandle MethodHandles.lookup MethodHandles.arrayElementVarHandle"
                            + " MethodHandles$Lookup.findVarHandle MethodHandles$Lookup.findStaticVarHandle"),
            in("java.", "util.concurrent.atomic lang.Thread.onSpinWait lang.Thread.yield"));

    private static final Map<String, Set<String>> GROUPS = Map.of(
            "atomics",
            ATOMICS,
            "parallelism",
            union(
                    STARTS_THREADS,
                    in("java.lang.", "Thread.start Thread.startVirtualThread Thread$Builder"),
                    in(
                            "java.util.concurrent.",
                            "Executor ExecutorService ExecutorCompletionService ForkJoinPool ForkJoinTask CompletableFuture")),
            "threads",
            union(
                    ATOMICS,
                    STARTS_THREADS,
                    in("java.", "lang.Thread lang.ScopedValue util.concurrent util.concurrent.locks")),
            "vector",
            union(
                    Set.of("jdk.incubator.vector"),
                    in("java.lang.foreign.", "Arena MemorySegment MemoryLayout SegmentAllocator ValueLayout")));

    enum Verdict {
        ALLOWED,
        DENIED,
        UNLISTED
    }

    private final Set<String> allowed;
    private final Set<String> denied;

    public ApiPolicy(List<String> allow, List<String> deny) {
        allowed = expand(allow);
        denied = expand(deny);
    }

    /** Refuses a misspelt entry, which would otherwise quietly match nothing. */
    public static void requireKnown(String api) {
        int dot = Math.max(0, api.lastIndexOf('.'));
        boolean known = GROUPS.containsKey(api)
                || api.equals(SYNCHRONIZED)
                || ModuleFinder.ofSystem().findAll().stream()
                        .anyMatch(module -> module.descriptor().packages().contains(api))
                || load(api).isPresent()
                || load(api.substring(0, dot))
                        .filter(type -> declares(type, api.substring(dot + 1)))
                        .isPresent();
        if (!known) {
            throw new BadInputException(
                    "There is no API " + FileErrors.quote(api) + ". Name a package, a class or a member"
                            + " where it is declared, or one of atomics, parallelism, threads, vector and synchronized.");
        }
    }

    /** The first of the uses that falls under one of these entries. */
    public static Optional<String> firstMatch(Collection<String> uses, List<String> entries) {
        Set<String> names = expand(entries);
        return uses.stream()
                .filter(use -> names.stream()
                        .anyMatch(name -> use.equals(name) || use.startsWith(name + ".") || use.startsWith(name + "$")))
                .sorted()
                .findFirst();
    }

    /** An empty member asks about the whole class. */
    Verdict verdict(String type, String member) {
        List<String> keys = new ArrayList<>(List.of(type + "." + member, type));
        for (int nested = type.lastIndexOf('$'); nested > 0; nested = type.lastIndexOf('$', nested - 1)) {
            keys.add(type.substring(0, nested));
        }
        keys.add(type.substring(0, Math.max(0, type.lastIndexOf('.'))));
        for (String key : keys) {
            if (denied.contains(key) || (HOLES.contains(key) && !allowed.contains(key))) {
                return Verdict.DENIED;
            }
            if (allowed.contains(key) || PLAIN.contains(key)) {
                return Verdict.ALLOWED;
            }
        }
        boolean exception = type.startsWith("java.")
                && load(type).filter(Throwable.class::isAssignableFrom).isPresent();
        return exception ? Verdict.ALLOWED : Verdict.UNLISTED;
    }

    /** A class of the JDK or of Gradus, which is not initialised. */
    static Optional<Class<?>> load(String name) {
        try {
            return Optional.of(Class.forName(name, false, ApiPolicy.class.getClassLoader()));
        } catch (ClassNotFoundException | LinkageError e) {
            return Optional.empty();
        }
    }

    static boolean declares(Class<?> type, String member) {
        return Arrays.stream(type.getDeclaredMethods())
                        .anyMatch(method -> method.getName().equals(member))
                || Arrays.stream(type.getDeclaredFields())
                        .anyMatch(field -> field.getName().equals(member));
    }

    private static Set<String> expand(List<String> entries) {
        return entries.stream()
                .flatMap(entry -> GROUPS.getOrDefault(entry, Set.of(entry)).stream())
                .collect(toUnmodifiableSet());
    }

    private static Set<String> in(String prefix, String names) {
        return Arrays.stream(names.split(" ", -1)).map(name -> prefix + name).collect(toUnmodifiableSet());
    }

    @SafeVarargs
    @SuppressWarnings("varargs") // The array is only read.
    private static Set<String> union(Set<String>... sets) {
        return Stream.of(sets).flatMap(Set::stream).collect(toUnmodifiableSet());
    }
}
