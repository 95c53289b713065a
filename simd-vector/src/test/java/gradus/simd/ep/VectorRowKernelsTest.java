package gradus.simd.ep;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import gradus.platform.ChildJvm;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class VectorRowKernelsTest {

    @Test
    void quantizingGivesThePlainBits() {
        Agreement.quantizing();
    }

    @Test
    void dequantizingGivesThePlainBits() {
        Agreement.dequantizing();
    }

    @Test
    void sumsGiveThePlainBits() {
        Agreement.sums();
    }

    @Test
    void logFmtIsWithinOneCodeOfThePlainOne() {
        Agreement.logFmt();
    }

    @ParameterizedTest
    @ValueSource(ints = {128, 256})
    void narrowerVectorsAgreeToo(int bits) throws IOException {
        assumeTrue(
                bits < Pairs.SHAPE.vectorBitSize(), "this machine's own vectors are no wider than " + bits + " bits");
        List<String> command = new ArrayList<>(ChildJvm.command(Agreement.class, List.of()));
        command.add(command.indexOf("-cp"), "-XX:MaxVectorSize=" + bits / 8);
        Process child = new ProcessBuilder(command).redirectErrorStream(true).start();
        assertThat(new String(child.getInputStream().readAllBytes(), UTF_8)).contains("agreed at " + bits + " bits");
    }
}
