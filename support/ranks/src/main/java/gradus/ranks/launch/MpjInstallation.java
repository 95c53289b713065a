package gradus.ranks.launch;

import java.io.File;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.apache.commons.io.function.Uncheck;

/** MPJ Express, found when Gradus runs: it is not on Maven Central, so nothing is compiled against it. */
public record MpjInstallation(Path home, List<Path> jars) {
    public static final String VARIABLE = "MPJ_HOME";

    private static final String DEBIAN_HOME = "/usr/share/mpj";
    private static final Path DEBIAN_LOG4J = Path.of("/usr/share/java/log4j-1.2.jar");

    /** These classes keep a rank's identity in static fields, so ranks that share a JVM each need their own. */
    private static final Pattern PER_RANK = Pattern.compile(
            "mpi\\.(?!MPIException).*|mpjdev\\.(?!(Request|Status|Constants|CompletionHandler|MPJDevException)\\b).*");

    /** The one in {@code MPJ_HOME} if that is set, or else Debian's. */
    public static Optional<MpjInstallation> find() {
        return in(Path.of(System.getenv().getOrDefault(VARIABLE, DEBIAN_HOME)));
    }

    /** What to say when {@link #find} finds none. */
    public static String missing() {
        String setting = System.getenv(VARIABLE);
        return "MPJ Express was not found" + (setting == null ? "" : " at " + VARIABLE + "=" + setting)
                + ". Run `sudo apt-get install libmpj-java`, or unpack MPJ Express 0.44 and point MPJ_HOME at it.";
    }

    static Optional<MpjInstallation> in(Path home) {
        Path lib = home.resolve("lib");
        File[] bundled = lib.toFile().listFiles((_, name) -> name.startsWith("log4j") && name.endsWith(".jar"));
        Path log4j = bundled == null || bundled.length == 0 ? DEBIAN_LOG4J : bundled[0].toPath();
        List<Path> jars = List.of(lib.resolve("mpj.jar"), lib.resolve("smpdev.jar"), log4j);
        boolean complete = Stream.concat(jars.stream(), Stream.of(home.resolve("conf/mpjexpress.conf")))
                .allMatch(Files::isReadable);
        return complete ? Optional.of(new MpjInstallation(home.toAbsolutePath(), jars)) : Optional.empty();
    }

    /** Loads MPJ once for this JVM. */
    public ClassLoader sharedLoader() {
        return new URLClassLoader(urls(), ClassLoader.getPlatformClassLoader());
    }

    /**
     * Loads one rank's copy of the MPI classes. Gradus stays in the application's loader, and with it JCuda, whose
     * native library can be loaded only once.
     */
    public ClassLoader rankLoader(ClassLoader shared) {
        return new URLClassLoader(urls(), shared) {
            @Override
            protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
                if (!PER_RANK.matcher(name).matches()) {
                    return super.loadClass(name, resolve);
                }
                synchronized (getClassLoadingLock(name)) {
                    Class<?> loaded = findLoadedClass(name);
                    return loaded != null ? loaded : findClass(name);
                }
            }
        };
    }

    /** The multicore device knows a rank by its thread group. */
    public static ThreadGroup rankGroup(ClassLoader shared, int rank) throws ReflectiveOperationException {
        return (ThreadGroup) shared.loadClass("xdev.smpdev.SMPDevProcess")
                .getConstructor(String.class)
                .newInstance("rank-" + rank);
    }

    private URL[] urls() {
        return Uncheck.apply(FileUtils::toURLs, jars.stream().map(Path::toFile).toArray(File[]::new));
    }
}
