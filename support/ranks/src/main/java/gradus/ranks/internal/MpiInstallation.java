package gradus.ranks.internal;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * An {@code mpirun} and the library that belongs to it: under another's launcher, every process would take itself for
 * rank 0 of 1. Finding them loads nothing.
 */
public record MpiInstallation(Flavor flavor, Path launcher, Path library) {
    /** Names the launcher to use, as a path or a command, where several are installed. */
    public static final String VARIABLE = "GRADUS_MPIRUN";

    private static final List<String> LAUNCHERS = List.of("mpirun", "mpirun.openmpi", "mpirun.mpich");

    /** The two binary interfaces of MPI. */
    public enum Flavor {
        OPEN_MPI("Open MPI", "libmpi.so.40 libmpi.40.dylib"),
        MPICH("MPICH", "libmpich.so.12 libmpi.so.12 libmpi.12.dylib");

        private final String title;
        private final String libraries;

        Flavor(String title, String libraries) {
            this.title = title;
            this.libraries = libraries;
        }

        public String title() {
            return title;
        }
    }

    /** What is installed, the default {@code mpirun} first. */
    public static List<MpiInstallation> all() {
        String chosen = System.getenv(VARIABLE);
        return (chosen == null ? LAUNCHERS : List.of(chosen))
                .stream()
                        .flatMap(name -> Stream.concat(folders("PATH").map(bin -> bin.resolve(name)), absolute(name)))
                        .filter(Files::isExecutable)
                        .flatMap(launcher -> of(launcher).stream())
                        .toList();
    }

    private static Stream<Path> absolute(String name) {
        return Stream.of(Path.of(name)).filter(Path::isAbsolute);
    }

    private static Optional<MpiInstallation> of(Path launcher) {
        Path real;
        try {
            real = launcher.toRealPath();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        boolean hydra = real.toString().endsWith("hydra") || !Files.exists(real.resolveSibling("ompi_info"));
        Flavor flavor = hydra ? Flavor.MPICH : Flavor.OPEN_MPI;
        List<Path> places = new ArrayList<>();
        String cpu = System.getProperty("os.arch").replace("amd64", "x86_64");
        for (String lib : List.of("lib", "lib/release", "lib64", "lib/" + cpu + "-linux-gnu")) {
            places.add(real.resolveSibling("../" + lib).normalize());
        }
        folders("LD_LIBRARY_PATH").forEach(places::add);
        return places.stream()
                .flatMap(place -> Stream.of(flavor.libraries.split(" ")).map(place::resolve))
                .filter(Files::exists)
                .findFirst()
                .map(library -> new MpiInstallation(flavor, launcher, library));
    }

    private static Stream<Path> folders(String variable) {
        return Stream.of(System.getenv().getOrDefault(variable, "").split(File.pathSeparator))
                .filter(folder -> !folder.isEmpty() && !folder.contains("\""))
                .map(Path::of);
    }
}
