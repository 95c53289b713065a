package gradus.gpu;

import static gradus.gpu.JcudaDriver.check;
import static gradus.gpu.JcudaDriver.pointer;
import static jcuda.driver.CUstreamCaptureMode.CU_STREAM_CAPTURE_MODE_THREAD_LOCAL;
import static jcuda.driver.CUstream_flags.CU_STREAM_NON_BLOCKING;

import jcuda.driver.CUevent;
import jcuda.driver.CUgraph;
import jcuda.driver.CUgraphExec;
import jcuda.driver.CUresult;
import jcuda.driver.CUstream;
import jcuda.driver.JCudaDriver;

/** A {@code CUstream}, with its events and graphs. */
final class JcudaStream extends GpuStream {

    record Event(CUevent event) implements GpuEvent {
        @Override
        public boolean hasHappened(String activity) {
            return isReady(JCudaDriver.cuEventQuery(event), activity);
        }

        @Override
        public double secondsSince(GpuEvent earlier) {
            float[] millis = {0};
            check(JCudaDriver.cuEventElapsedTime(millis, ((Event) earlier).event, event), "reading its clock");
            return millis[0] / 1e3;
        }
    }

    private final DeviceArena owner;
    private final CUstream stream = new CUstream();

    JcudaStream(DeviceArena owner) {
        super(owner.gpu());
        this.owner = owner;
        check(JCudaDriver.cuStreamCreate(stream, CU_STREAM_NON_BLOCKING), "creating a stream");
        owner.onClose(() -> JCudaDriver.cuStreamDestroy(stream));
    }

    @Override
    public long handle() {
        return JcudaDriver.Address.of(stream);
    }

    @Override
    public void fill(long address, int value, long words) {
        check(JCudaDriver.cuMemsetD32Async(pointer(address), value, words, bound()), "filling memory");
    }

    @Override
    public void copy(long from, long to, long bytes) {
        check(JCudaDriver.cuMemcpyAsync(pointer(to), pointer(from), bytes, bound()), "copying");
    }

    @Override
    public void record(GpuEvent event) {
        check(JCudaDriver.cuEventRecord(((Event) event).event, bound()), "recording an event");
    }

    @Override
    public void waitFor(GpuEvent event) {
        check(JCudaDriver.cuStreamWaitEvent(bound(), ((Event) event).event, 0), "ordering two streams");
    }

    @Override
    protected boolean isIdle(String activity) {
        return isReady(JCudaDriver.cuStreamQuery(stream), activity);
    }

    @Override
    protected Runnable capture(Runnable work) {
        check(JCudaDriver.cuStreamBeginCapture(bound(), CU_STREAM_CAPTURE_MODE_THREAD_LOCAL), "recording");
        CUgraph graph = new CUgraph();
        int recorded;
        try {
            work.run();
        } finally {
            recorded = JCudaDriver.cuStreamEndCapture(stream, graph);
        }
        check(recorded, "recording");
        CUgraphExec executable = new CUgraphExec();
        int prepared = JCudaDriver.cuGraphInstantiate(executable, graph, 0);
        JCudaDriver.cuGraphDestroy(graph);
        check(prepared, "preparing a graph");
        owner.onClose(() -> JCudaDriver.cuGraphExecDestroy(executable));
        return () -> check(JCudaDriver.cuGraphLaunch(executable, bound()), "launching a graph");
    }

    /** The stream, once this thread's calls go to its GPU. */
    CUstream bound() {
        gpu.bind();
        return stream;
    }

    private static boolean isReady(int status, String activity) {
        if (status != CUresult.CUDA_ERROR_NOT_READY) {
            check(status, activity);
        }
        return status == CUresult.CUDA_SUCCESS;
    }
}
