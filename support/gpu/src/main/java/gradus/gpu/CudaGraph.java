package gradus.gpu;

/** Several launches, recorded once as a CUDA graph, so that one call to the driver queues them all. */
public final class CudaGraph {
    private final long graph;

    /** Records what {@code launches} queues on the stream, without running it. */
    public CudaGraph(DeviceArena workspace, GpuStream stream, Runnable launches) {
        Driver driver = stream.bind();
        graph = driver.captureGraph(stream.handle(), launches);
        workspace.onClose(() -> driver.destroyGraph(graph));
    }

    public void queue(GpuStream stream) {
        stream.bind().launchGraph(stream.handle(), graph);
    }
}
