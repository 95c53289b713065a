package gradus.grading.sandbox;

import static java.util.stream.Collectors.joining;

import gradus.core.VectorModule;
import gradus.grading.child.ChildLoop;
import gradus.grading.instrument.JdkPatch;
import gradus.platform.ChildProcess;
import gradus.platform.MappedFile;
import gradus.platform.Scratch;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.commons.io.function.Uncheck;
import org.jspecify.annotations.Nullable;

/** Starts child programs, each in a folder of its own under one scratch folder, which goes when this is closed. */
public final class Sandbox implements AutoCloseable {
    /** What a JVM needs beside its heap: code, classes, stacks and the compilers' work space. */
    private static final int JVM_MB = 512;

    private final Isolation isolation;
    private final Path scratch;
    private final Scratch owned;
    private final Map<Path, Path> copies = new HashMap<>();
    private final AtomicInteger started = new AtomicInteger();

    /** The folder of the patch for java.base, which all scheduled children share. */
    private @Nullable Path jdkPatch;

    public Sandbox(Isolation isolation) throws IOException {
        this.isolation = isolation;
        this.owned = Scratch.folder("grading");
        this.scratch = owned.path().toRealPath();
        if (isolation.user().isPresent()) {
            Folders.permit(scratch, "rwx--x--x"); // A child can reach the folders whose random names it was told.
        }
    }

    public Path newFolder() {
        return Uncheck.get(
                () -> Files.createDirectory(scratch.resolve(UUID.randomUUID().toString())));
    }

    /** Starts a submission's child, which may read {@code built}. */
    public Child start(Launch launch, Path built, SandboxLimits limits, int cores) {
        return Uncheck.get(() ->
                start(isolation.asUser(nextUser()), launch, List.of(built), limits, cores, timedFlags(limits, cores)));
    }

    /** Begins in the background what {@link #startScheduled} needs. A failure is met again there. */
    public void prepareScheduling() {
        var _ = CompletableFuture.supplyAsync(
                this::jdkPatch, Thread.ofPlatform().daemon()::start);
    }

    /** Starts a submission's child on the patched JDK, where its threads run on the grader's scheduler. */
    public Child startScheduled(Launch launch, Path built, SandboxLimits limits, int cores) {
        List<Path> readable = List.of(built, jdkPatch());
        List<String> flags = new ArrayList<>(timedFlags(limits, cores));
        flags.addAll(JdkPatch.jvmFlags(jdkPatch()));
        // By default the common pool has one worker too few for a task on each core, if the caller only waits.
        flags.add("-Djava.util.concurrent.ForkJoinPool.common.parallelism=" + cores);
        return Uncheck.get(() -> start(isolation.asUser(nextUser() + 1), launch, readable, limits, cores, flags));
    }

    /** Starts a program of Gradus's own, unconfined and with this process's environment. */
    public Child startTrusted(Launch launch, SandboxLimits limits, List<String> jvmFlags) {
        return Uncheck.get(() -> start(Isolation.NONE, launch, List.of(), limits, 1, jvmFlags));
    }

    /** The same for a submission and its baseline, whatever flags the grader itself was given. */
    public static List<String> timedFlags(SandboxLimits limits, int cores) {
        return List.of(
                "--add-modules=" + VectorModule.NAME,
                "--enable-native-access=ALL-UNNAMED",
                "-XX:ActiveProcessorCount=" + cores,
                "-Xms" + limits.memoryMb() + "m",
                "-XX:MaxDirectMemorySize=" + limits.memoryMb() + "m",
                "-XX:-OmitStackTraceInFastThrow");
    }

    @Override
    public void close() {
        owned.close();
    }

    /** Even, since the odd ones are for scheduled children, which may have thousands of threads. */
    private int nextUser() {
        return 2 * started.getAndIncrement();
    }

    private synchronized Path jdkPatch() {
        if (jdkPatch == null) {
            Path folder = newFolder();
            Uncheck.accept(JdkPatch::writeTo, folder);
            jdkPatch = folder;
        }
        return jdkPatch;
    }

    /** @param built what a submission's child may read; empty for a trusted child */
    private Child start(
            Isolation confined, Launch launch, List<Path> built, SandboxLimits limits, int cores, List<String> flags)
            throws IOException {
        boolean trusted = built.isEmpty();
        Path home = newFolder();
        MappedFile exchange = new MappedFile(Files.createFile(home.resolve(ChildLoop.EXCHANGE)));
        if (confined.user().isPresent()) {
            int user = confined.user().getAsInt();
            Files.setAttribute(home.resolve(ChildLoop.EXCHANGE), "unix:uid", user);
            Files.setAttribute(home, "unix:uid", user);
            Folders.permit(home, "rwx--x---"); // Bubblewrap enters it as root, but without root's powers.
            built.forEach(folder -> Uncheck.accept(Folders::openToAll, folder));
        }
        Path java = reachable(confined, Path.of(System.getProperty("java.home")));
        List<Path> classPath = new ArrayList<>();
        for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
            if (!entry.isEmpty() && Files.exists(Path.of(entry))) {
                classPath.add(reachable(confined, Path.of(entry)));
            }
        }
        List<Path> readable = new ArrayList<>(List.of(java));
        List.of(classPath, built, launch.readable()).forEach(readable::addAll);

        List<String> command = confined.prefix(
                home, readable, launch.devices(), Math.min(limits.processes(), HostThreads.hardLimit()));
        command.add(java.resolve("bin").resolve("java").toString());
        command.addAll(List.of(
                "-Xmx" + limits.memoryMb() + "m", "-XX:+UseSerialGC", "-XX:-UsePerfData", "-Djava.io.tmpdir=" + home));
        command.addAll(flags);
        command.addAll(List.of("-cp", classPath.stream().map(Path::toString).collect(joining(File.pathSeparator))));
        command.add(launch.main().getName());
        command.addAll(launch.arguments());

        ProcessBuilder builder = new ProcessBuilder(command).directory(home.toFile());
        Map<String, String> environment = builder.environment();
        environment
                .keySet()
                .removeIf(name ->
                        trusted ? name.matches("_?(JDK_)?JAVA_(TOOL_)?OPTIONS") : !name.matches("(?i)PATH|SystemRoot"));
        environment.put("LC_ALL", "C.UTF-8");
        if (!trusted) {
            environment.putAll(Map.of("HOME", home.toString(), "TMPDIR", home.toString()));
        }
        environment.putAll(launch.environment());
        long memoryBytes =
                (trusted ? Integer.MAX_VALUE : (long) limits.memoryMb() + JVM_MB + launch.extraMemoryMb()) << 20;
        // A baseline gets time to end its ranks, and to remove their files and shared memory.
        ChildProcess process = new ChildProcess(builder, Duration.ofSeconds(trusted ? 2 : 0));
        return new Child(process, home, exchange, limits, memoryBytes, cores);
    }

    /** Java and Gradus may be installed where only root can read them. Then the child's user gets a copy. */
    private synchronized Path reachable(Isolation confined, Path given) throws IOException {
        Path path = given.toRealPath();
        if (confined.user().isEmpty() || Folders.isOpenToAll(path, !confined.namespaces())) {
            return path;
        }
        Path copy = copies.get(path);
        if (copy == null) {
            Path folder = newFolder();
            copy = folder.resolve(String.valueOf(path.getFileName()));
            Folders.copy(path, copy);
            Folders.openToAll(folder);
            copies.put(path, copy);
        }
        return copy;
    }
}
