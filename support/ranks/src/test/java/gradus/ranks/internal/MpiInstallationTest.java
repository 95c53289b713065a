package gradus.ranks.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MpiInstallationTest {
    @ParameterizedTest
    @CsvSource({
        "LD_LIBRARY_PATH, lib, libmpi.so.40, OPEN_MPI",
        "CRAY_LD_LIBRARY_PATH, lib, libmpi_gnu_123.so.12, MPICH",
        "MPICH_DIR, '', libmpi_cray.so.12, MPICH"
    })
    void aLibraryIsFoundWithNoMpirun(
            String variable, String folder, String name, MpiInstallation.Flavor flavor, @TempDir Path root)
            throws IOException {
        Path library =
                Files.createFile(Files.createDirectory(root.resolve("lib")).resolve(name));
        Files.createFile(library.resolveSibling("libmpi_aaa_fortran.so.12"));
        assertThat(MpiInstallation.find(Map.of(variable, root.resolve(folder).toString())))
                .startsWith(new MpiInstallation(flavor, null, library));
    }
}
