package gradus.gpu;

import static gradus.gpu.Driver.check;
import static jcuda.driver.CUstreamCaptureMode.CU_STREAM_CAPTURE_MODE_THREAD_LOCAL;

import jcuda.driver.CUgraph;
import jcuda.driver.CUgraphExec;
import jcuda.driver.JCudaDriver;

/** Several launches, recorded once as a CUDA graph, so that one call to the driver queues them all. */
public final class CudaGraph {
    private final CUgraphExec executable = new CUgraphExec();

    /** Records what {@code launches} queues on the stream, without running it. */
    public CudaGraph(DeviceArena workspace, GpuStream stream, Runnable launches) {
        check(JCudaDriver.cuStreamBeginCapture(stream.bound(), CU_STREAM_CAPTURE_MODE_THREAD_LOCAL), "recording");
        CUgraph graph = new CUgraph();
        int recorded;
        try {
            launches.run();
        } finally {
            recorded = JCudaDriver.cuStreamEndCapture(stream.bound(), graph);
        }
        check(recorded, "recording");
        int prepared = JCudaDriver.cuGraphInstantiate(executable, graph, 0);
        JCudaDriver.cuGraphDestroy(graph);
        check(prepared, "preparing a graph");
        workspace.onClose(() -> JCudaDriver.cuGraphExecDestroy(executable));
    }

    public void queue(GpuStream stream) {
        check(JCudaDriver.cuGraphLaunch(executable, stream.bound()), "launching a graph");
    }
}
