package gradus.gpu;

import org.jspecify.annotations.Nullable;

/** Times work by the GPU's own clock. On the simulated GPU, all work takes the least time that this reports. */
public final class DeviceClock {
    /**
     * The stream idles this long first, so that the work is queued before its time starts, as in a model whose host
     * runs ahead of its GPU. The host's latency would otherwise be added to every figure, and flatter every ratio.
     */
    private static final long PAUSE_NANOS = 100_000;

    private final DeviceArena workspace;
    private final @Nullable Kernel pause;
    private final GpuEvent start;
    private final GpuEvent end;

    public DeviceClock(DeviceArena workspace) {
        this.workspace = workspace;
        pause = workspace.gpu().isSimulated() ? null : workspace.gpu().kernel("ep/copy.cu", "pause_stream");
        start = workspace.gpu().bind().createEvent(workspace, true);
        end = workspace.gpu().bind().createEvent(workspace, true);
    }

    /** Waits for what {@code launches} queues on the workspace's stream, and returns how long that ran. */
    public double seconds(String activity, Runnable launches) {
        GpuStream stream = workspace.stream();
        if (pause != null) {
            pause.launch(stream, 1, 1, PAUSE_NANOS);
        }
        stream.record(start);
        launches.run();
        stream.record(end);
        stream.await(end, activity, workspace.timeout());
        return Math.max(end.secondsSince(start), 1e-9);
    }
}
