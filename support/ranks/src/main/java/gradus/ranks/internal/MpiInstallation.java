package gradus.ranks.internal;

import gradus.core.UnavailableException;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.io.function.Uncheck;
import org.jspecify.annotations.Nullable;

/**
 * An MPI library and the {@code mpirun} that belongs to it. Finding them loads nothing.
 *
 * @param launcher null where only the system's launcher starts ranks, as {@code srun} does on a Cray
 */
public record MpiInstallation(Flavor flavor, @Nullable Path launcher, Path library) {
    /** Names the launcher to use, as a path or a command, where several are installed. */
    public static final String VARIABLE = "GRADUS_MPIRUN";

    private static final List<String> LAUNCHERS = List.of("mpirun", "mpirun.openmpi", "mpirun.mpich");

    /** The two binary interfaces of MPI. Cray's library is an MPICH, with its compiler in its name. */
    public enum Flavor {
        OPEN_MPI("Open MPI", "libmpi\\.(so\\.40|40\\.dylib)"),
        MPICH("MPICH", "libmpi(ch|_(cray|gnu|intel|nvidia|amd|aocc)(_\\d+)?)?\\.(so\\.12|12\\.dylib)");

        private final String title;
        private final Pattern library;

        Flavor(String title, String library) {
            this.title = title;
            this.library = Pattern.compile(library);
        }

        /** The transport, as users see it. */
        public String description() {
            return "native (" + title + ")";
        }
    }

    private static final List<MpiInstallation> INSTALLED = find(System.getenv());

    /** What is installed: the default {@code mpirun} first, and then each library on its own. */
    public static List<MpiInstallation> all() {
        return INSTALLED;
    }

    static List<MpiInstallation> find(Map<String, String> environment) {
        List<Path> loaderPath =
                folders(environment, "LD_LIBRARY_PATH", "CRAY_LD_LIBRARY_PATH").toList();
        List<MpiInstallation> found = new ArrayList<>();
        for (String name : environment.containsKey(VARIABLE) ? List.of(environment.get(VARIABLE)) : LAUNCHERS) {
            Stream.concat(
                            folders(environment, "PATH").map(bin -> bin.resolve(name)),
                            Stream.of(Path.of(name)).filter(Path::isAbsolute))
                    .filter(Files::isExecutable)
                    .findFirst()
                    .flatMap(launcher -> of(launcher, loaderPath))
                    .ifPresent(found::add);
        }
        // A module that was loaded wins over what the system happens to have.
        List<Path> folders = new ArrayList<>(loaderPath);
        folders(environment, "MPICH_DIR")
                .flatMap(MpiInstallation::libraryFolders)
                .forEach(folders::add);
        libraryFolders(Path.of("/usr")).forEach(folders::add);
        for (Path folder : folders) {
            for (Flavor flavor : Flavor.values()) {
                library(flavor, Stream.of(folder))
                        .ifPresent(file -> found.add(new MpiInstallation(flavor, null, file)));
            }
        }
        return found;
    }

    /** Loads the library and joins a job of so many processes. */
    public NativeLink join(int processes) {
        NativeLink link = new NativeLink(flavor, library);
        if (link.size() != processes) {
            throw new UnavailableException(
                    processes + " processes were launched, but " + library + " takes this one for rank "
                            + link.rank() + " of " + link.size()
                            + ", so the launcher does not suit the library. Ubuntu 24.04's MPICH has"
                            + " this fault: run `sudo apt-get install openmpi-bin`. Otherwise use the library's own mpirun, or give srun"
                            + " the --mpi option that it needs. On one host, --transport threads needs no MPI.");
        }
        return link;
    }

    private static Optional<MpiInstallation> of(Path launcher, List<Path> loaderPath) {
        Path real = Uncheck.get(launcher::toRealPath);
        boolean hydra = real.toString().endsWith("hydra") || !Files.exists(real.resolveSibling("ompi_info"));
        Flavor flavor = hydra ? Flavor.MPICH : Flavor.OPEN_MPI;
        return library(
                        flavor,
                        Stream.concat(libraryFolders(real.resolveSibling("..").normalize()), loaderPath.stream()))
                .map(library -> new MpiInstallation(flavor, launcher, library));
    }

    private static Optional<Path> library(Flavor flavor, Stream<Path> folders) {
        return folders.flatMap(folder -> Stream.of(
                                Objects.requireNonNullElse(folder.toFile().list(), new String[0]))
                        .filter(flavor.library.asMatchPredicate())
                        .sorted()
                        .map(folder::resolve))
                .filter(Files::exists)
                .findFirst();
    }

    private static Stream<Path> libraryFolders(Path prefix) {
        String cpu = System.getProperty("os.arch").replace("amd64", "x86_64");
        return Stream.of("lib", "lib/release", "lib64", "lib/" + cpu + "-linux-gnu")
                .map(prefix::resolve);
    }

    private static Stream<Path> folders(Map<String, String> environment, String... variables) {
        return Stream.of(variables)
                .flatMap(variable ->
                        Stream.of(environment.getOrDefault(variable, "").split(File.pathSeparator)))
                .filter(folder -> !folder.isEmpty() && !folder.contains("\""))
                .map(Path::of);
    }
}
