package gradus.harness.matmul.bench;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import gradus.core.Settings;
import gradus.harness.matmul.Conformance;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class OpenBlasYardstickTest {

    @Test
    void conforms() {
        OpenBlasYardstick openBlas = new OpenBlasYardstick();
        Optional<String> obstacle = openBlas.obstacle(Settings.defaults());
        assumeTrue(obstacle.isEmpty() || System.getenv("CI") != null, () -> obstacle.orElseThrow());
        Conformance.assertPasses(openBlas, Settings.defaults());
    }
}
