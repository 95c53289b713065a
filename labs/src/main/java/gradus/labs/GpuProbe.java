package gradus.labs;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import gradus.core.RunFailedException;
import gradus.core.Settings;
import gradus.gpu.DeviceArena;
import gradus.gpu.DeviceClock;
import gradus.gpu.Gpu;
import gradus.gpu.GpuStream;
import gradus.gpu.Kernel;
import java.lang.foreign.MemorySegment;

/** Times the labs' small kernels, and checks what they count. They are in the cuda module, under {@code labs/}. */
final class GpuProbe implements AutoCloseable {
    private final DeviceArena workspace;
    private final GpuStream stream;
    private final MemorySegment word;
    private final DeviceClock clock;

    GpuProbe(Settings settings) {
        workspace = new DeviceArena(Gpu.of(settings), settings.timeout());
        stream = workspace.stream();
        word = workspace.pin(Long.BYTES);
        clock = new DeviceClock(workspace);
    }

    Gpu gpu() {
        return workspace.gpu();
    }

    long allocate(long bytes) {
        return workspace.allocate("The lab", bytes);
    }

    void clear(long address, long bytes) {
        stream.fill(address, 0, bytes / Integer.BYTES);
        workspace.await("clearing memory");
    }

    /** The seconds for so many launches in a row, by the GPU's clock. */
    double time(int launches, Kernel kernel, int blocks, int threads, Object... arguments) {
        return clock.seconds("running a lab's kernel", () -> {
            for (int i = 0; i < launches; i++) {
                kernel.launch(stream, blocks, threads, arguments);
            }
        });
    }

    /** Fails unless the 64-bit word at this address is as expected: a kernel that skipped work gets no time. */
    void require(long address, long expected) {
        stream.download(address, word);
        workspace.await("downloading");
        long found = word.get(JAVA_LONG, 0);
        if (found != expected) {
            throw new RunFailedException("A kernel on " + gpu() + " counted " + found + " instead of " + expected
                    + ". Check the GPU with 'gradus verify'.");
        }
    }

    @Override
    public void close() {
        workspace.close();
    }
}
