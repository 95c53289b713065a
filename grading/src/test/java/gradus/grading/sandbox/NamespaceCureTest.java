package gradus.grading.sandbox;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class NamespaceCureTest {
    @ParameterizedTest
    @CsvSource({
        "kernel/apparmor_restrict_unprivileged_userns, 1, true, bwrap-userns-restrict",
        "kernel/apparmor_restrict_unprivileged_userns, 0, true, containers",
        "user/max_user_namespaces, 0, true, sysctl user.max_user_namespaces",
        "user/max_user_namespaces, 0, false, Install the package bubblewrap"
    })
    void followsFromTheKernelsSettings(
            String setting, String value, boolean installed, String cure, @TempDir Path settings) throws IOException {
        Files.createDirectories(settings.resolve(setting).getParent());
        Files.writeString(settings.resolve(setting), value + "\n");

        assertThat(Isolation.namespaceCure(settings, installed)).contains(cure);
    }
}
