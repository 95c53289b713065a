package gradus.cuda.matmul;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import gradus.core.BadInputException;
import gradus.core.RunFailedException;
import gradus.core.Settings;
import gradus.core.matmul.AtomicTwoSmallest;
import gradus.core.matmul.Cell;
import gradus.core.matmul.CellKey;
import gradus.core.matmul.MatmulJob;
import gradus.core.matmul.Minima;
import gradus.core.matmul.SeededMatrix;
import gradus.core.matmul.Shape;
import gradus.gpu.DeviceArena;
import gradus.gpu.Gpu;
import gradus.gpu.GpuStream;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The plumbing, on a GPU. */
@Tag("gpu")
class DeviceTest {
    private static final Duration TIMEOUT = Settings.defaults().timeout();
    private static final Multiplier.Factory FP32 = (workspace, _) -> new Fp32Multiplier(workspace.gpu());

    @Test
    void workersOnRangesOfRowsMakeOneProduct() {
        Gpu gpu = Gpus.first();
        Shape shape = new Shape(900, 700, 50);
        float[] a = SeededMatrix.a(shape, 2).toMatrix().values();
        float[] b = SeededMatrix.b(shape, 2).toMatrix().values();
        float[] expected = new float[900 * 700], c = new float[900 * 700];
        Minima minima;
        try (MatmulJob job = new Pipeline(new DeviceProduct(gpu, GpuBlock.whole(shape), FP32, TIMEOUT))) {
            minima = job.multiply(a, b, expected);
        }

        int[] starts = {0, 1, 333, 900};
        AtomicTwoSmallest search = new AtomicTwoSmallest();
        IntStream.range(0, 3).parallel().forEach(worker -> {
            GpuBlock rows =
                    new GpuBlock(new Shape(starts[worker + 1] - starts[worker], 700, 50), starts[worker], 0, 700);
            try (DeviceProduct device = new DeviceProduct(gpu, rows, FP32, TIMEOUT)) {
                for (Cell cell : new Pipeline(device, shape, rows.firstRow(), true)
                        .multiply(a, b, c)
                        .cells()) {
                    search.offerKey(CellKey.of(cell.value(), cell.row() * 700 + cell.col()));
                }
            }
        });

        assertThat(Arrays.mismatch(c, expected)).isEqualTo(-1);
        assertThat(search.minima(700)).isEqualTo(minima);
    }

    @Test
    void aBlockNamesCellsByTheirPlaceInTheWholeProduct() {
        GpuBlock block = new GpuBlock(new Shape(2, 2, 1), 10, 20, 50);
        try (DeviceProduct device = new DeviceProduct(Gpus.first(), block, FP32, TIMEOUT)) {
            assertThat(new Pipeline(device)
                            .multiply(new float[] {1, 2}, new float[] {5, -1}, new float[4])
                            .cells())
                    .containsExactly(new Cell(-2, 11, 21), new Cell(-1, 10, 21));
        }
    }

    @Test
    void theFp32KernelRunsOnlyIfItsFlagIsSet() {
        try (DeviceProduct device = new DeviceProduct(Gpus.first(), GpuBlock.whole(Shape.square(1)), FP32, TIMEOUT)) {
            new Pipeline(device).load(new float[] {2}, new float[] {3}, new float[1]);
            GpuStream stream = device.workspace().stream();
            long flag = device.workspace().allocate("A flag", Integer.BYTES);
            for (int value : new int[] {0, 1}) {
                stream.fill(flag, value, 1);
                device.queueBegin();
                ((Fp32Multiplier) device.multiplier()).multiplyIf(stream, device.whole(), flag);
                device.queueEnd();
                assertThat(device.await().firstKey()).isEqualTo(value == 0 ? CellKey.NONE : CellKey.of(6, 0));
            }
        }
    }

    @Test
    void memoryThatIsNotThereIsRefused() {
        try (DeviceArena workspace = new DeviceArena(Gpus.first(), TIMEOUT)) {
            assertThatThrownBy(() -> workspace.allocate("A petabyte", 1_000_000_000_000_000L))
                    .isInstanceOf(BadInputException.class)
                    .hasMessageContainingAll("A petabyte needs 1,000,000,000,000,000 bytes", "but GPU 0 has");
        }
    }

    @Test
    void aKernelThatNeverEndsHoldsUpNoCaller() throws InterruptedException {
        Gpu gpu = Gpus.first();
        MemorySegment released = new DeviceArena(gpu, TIMEOUT).pin(Integer.BYTES);
        released.set(JAVA_INT, 0, 0);
        try (DeviceArena bystander = new DeviceArena(gpu, TIMEOUT);
                DeviceArena workspace = new DeviceArena(gpu, TIMEOUT)) {
            var _ = bystander.allocate("Something to free", 1 << 24);
            var _ = workspace.allocate("Something to free", 1 << 24);
            gpu.kernel("stall.cu", "stall").launch(workspace.stream(), 1, 1, released.address());

            assertThatThrownBy(() -> workspace.stream().await("stalling", Duration.ofMillis(100)))
                    .isInstanceOf(RunFailedException.class)
                    .hasMessageStartingWith("GPU 0 was still stalling after 0.1 s.");
            assertThatThrownBy(() -> new DeviceArena(gpu, TIMEOUT))
                    .hasMessageContaining("still busy with work that timed out");
        } finally {
            released.set(JAVA_INT, 0, 1);
            while (GpuStream.isStalled(gpu)) {
                Thread.sleep(1);
            }
        }
        new DeviceArena(gpu, TIMEOUT).close();
    }
}
