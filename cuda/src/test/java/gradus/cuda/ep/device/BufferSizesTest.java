package gradus.cuda.ep.device;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import gradus.core.BadInputException;
import gradus.core.ep.EpOptions;
import gradus.core.ep.EpShape;
import gradus.cuda.ep.device.BufferSizes.Buffer;
import gradus.cuda.ep.device.BufferSizes.Order;
import gradus.gpu.StructBuilder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What the host must get right about the kernels' memory, and which needs no GPU to check. */
class BufferSizesTest {
    private static final EpOptions NORMAL = EpOptions.defaults();
    private static final EpOptions LOG_FMT =
            NORMAL.withMode(EpOptions.Mode.LOW_LATENCY).withLogFmt(true);

    @Test
    void theEnumsFollowTheKernelsHeader() throws IOException {
        String header = Files.readString(Path.of("src/main/resources/gradus/cuda/ep/layer.cuh"))
                .replaceAll("//.*", "")
                .replace("_", "")
                .toUpperCase(Locale.ROOT);

        assertThat(header).containsPattern("ENUM ORDER \\{\\s*" + inOrder(Order.values(), ",\\s*") + "\\s*}");
        assertThat(new StructBuilder("ep/layer.cuh", "Layer").fields())
                .extracting(StructBuilder.Field::name)
                .containsSequence(
                        Stream.of(Buffer.values()).map(DeviceBuffers::fieldOf).toList());
    }

    @Test
    void everyPartOfAWindowSuitsVectorsAndBulkCopies() {
        BufferSizes sizes = BufferSizes.of(new EpShape(3, 9, 77, 5, 33, 61), LOG_FMT, BufferSizes.Peers.BY_WINDOWS);

        assertThat(Stream.of(Buffer.values()).filter(Buffer::isInWindow).map(sizes::offset))
                .doesNotHaveDuplicates()
                .allMatch(at -> at % 16 == 0);
    }

    @Test
    void anAbsurdLayerIsTooLargeAndNeverNegative() {
        BufferSizes sizes = BufferSizes.of(
                new EpShape(4096, 1 << 20, 1 << 28, 8, 1 << 27, 1 << 27), NORMAL, BufferSizes.Peers.BY_WINDOWS);

        assertThat((long) (4096 * sizes.deviceBytes(false))).isEqualTo(Long.MAX_VALUE);
        assertThatThrownBy(sizes::requireCountable).isInstanceOf(BadInputException.class);
    }

    @Test
    void aTimeoutNamesBothRanksAndThePhase() {
        long report = (2L << 48) | (4095L << 32) | (3 << 16) | 17;

        assertThat(DeviceErrorFlag.describe(report, Duration.ofMillis(1500)))
                .startsWith("Rank 4095 waited 1.5 s for rank 17's results in combine.");
    }

    private static String inOrder(Enum<?>[] constants, String between) {
        return String.join(
                between,
                Stream.of(constants)
                        .map(c -> Pattern.quote(c.name().replace("_", "")))
                        .toList());
    }
}
