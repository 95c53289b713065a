package gradus.cuda.matmul;

import static org.assertj.core.api.Assertions.assertThat;

import gradus.core.matmul.Shape;
import gradus.cuda.matmul.Fp32Multiplier.Tile;
import gradus.gpu.GpuStream;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The host's decisions, which need no GPU. */
class PlanningTest {
    private static final int H100_MULTIPROCESSORS = 132;

    @ParameterizedTest
    @ValueSource(strings = {"1", "257", "4097", "8192", "46340", "2147483639x1x1", "1x2147483639x1", "300x7000000x1"})
    void panelsAreFewAndAligned(String size) {
        Shape shape = Shape.parse(size);
        for (int multiprocessors : new int[] {1, 14, H100_MULTIPROCESSORS}) {
            int rows = Pipeline.panelRows(shape, multiprocessors);
            assertThat(Math.ceilDiv(shape.m(), rows)).isBetween(1, 16);
            assertThat(rows == shape.m() || rows % Multiplier.PANEL_ALIGNMENT == 0)
                    .isTrue();
        }
    }

    @Test
    void aPanelKeepsTheIndicesOfTheWholeProduct() {
        ProductArgs block = new ProductArgs(0, 8, 16, 24, 40_000, 30_000, 50_000, 7, 50_000);
        assertThat(block.rows(39_000, 1000))
                .isEqualTo(new ProductArgs(
                        7_800_000_000L, 8, 4_680_000_016L, 24, 1000, 30_000, 50_000, 1_950_000_007, 50_000));
    }

    @Test
    void smallAndThinProductsGetSmallTiles() {
        assertThat(Tile.best(512, 512, H100_MULTIPROCESSORS)).isEqualTo(Tile.SMALL);
        assertThat(Tile.best(64, 4096, H100_MULTIPROCESSORS)).isEqualTo(Tile.SMALL);
        assertThat(Tile.best(2048, 2048, H100_MULTIPROCESSORS)).isEqualTo(Tile.LARGE);
        assertThat(Tile.best(4097, 4097, H100_MULTIPROCESSORS)).isEqualTo(Tile.LARGE);
    }

    @Test
    void aWaitEndsWhenTheDeviceIsReadyOrTimeIsUp() {
        AtomicInteger queries = new AtomicInteger();
        Duration forever = ChronoUnit.FOREVER.getDuration();
        assertThat(GpuStream.poll(() -> queries.incrementAndGet() >= 5, forever))
                .isTrue();
        assertThat(queries).hasValue(5);

        assertThat(GpuStream.poll(() -> false, Duration.ofMillis(60))).isFalse();
    }
}
