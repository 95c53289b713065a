package gradus.gpu;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.nio.charset.StandardCharsets.UTF_8;
import static jcuda.driver.CUdevice_attribute.CU_DEVICE_ATTRIBUTE_CLOCK_RATE;
import static jcuda.driver.CUdevice_attribute.CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR;
import static jcuda.driver.CUdevice_attribute.CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR;
import static jcuda.driver.CUdevice_attribute.CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN;
import static jcuda.driver.CUdevice_attribute.CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT;
import static jcuda.driver.CUevent_flags.CU_EVENT_DEFAULT;
import static jcuda.driver.CUevent_flags.CU_EVENT_DISABLE_TIMING;
import static jcuda.driver.CUfunction_attribute.CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;
import static jcuda.driver.CUfunction_attribute.CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES;
import static jcuda.driver.CUstreamCaptureMode.CU_STREAM_CAPTURE_MODE_THREAD_LOCAL;
import static jcuda.driver.CUstream_flags.CU_STREAM_NON_BLOCKING;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import jcuda.NativePointerObject;
import jcuda.Pointer;
import jcuda.driver.CUcontext;
import jcuda.driver.CUdevice;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUevent;
import jcuda.driver.CUfunction;
import jcuda.driver.CUgraph;
import jcuda.driver.CUgraphExec;
import jcuda.driver.CUmodule;
import jcuda.driver.CUresult;
import jcuda.driver.CUstream;
import jcuda.driver.JCudaDriver;

/** NVIDIA's driver, through JCuda. A handle is the driver's own, so that other libraries can be given it. */
public final class JcudaDriver implements Driver {
    static final JcudaDriver INSTANCE = new JcudaDriver();

    /** JCuda shows the address in a pointer or a handle only to subclasses. */
    private static final class Address extends NativePointerObject {
        private Address(NativePointerObject object) {
            super(object);
        }

        static long of(NativePointerObject object) {
            return new Address(object).getNativePointer();
        }
    }

    private record Function(String name, CUfunction function) {}

    /** JCuda cannot make its objects from handles, so they are kept. */
    private final Map<Long, NativePointerObject> objects = new ConcurrentHashMap<>();

    private final Map<Long, Function> functions = new ConcurrentHashMap<>();
    private final Map<Integer, CUcontext> contexts = new ConcurrentHashMap<>();

    private JcudaDriver() {}

    /** Starts the driver, and says what went wrong, if anything did. */
    static Optional<String> start() {
        if (!JcudaNatives.load(() -> JCudaDriver.setExceptionsEnabled(false))) {
            return Optional.of("JCuda's native library did not load. " + JcudaNatives.CURE);
        }
        int status = JCudaDriver.cuInit(0);
        return switch (status) {
            case CUresult.CUDA_SUCCESS -> Optional.empty();
            case CUresult.CUDA_ERROR_NO_DEVICE ->
                Optional.of("the NVIDIA driver sees no GPU. Check nvidia-smi and CUDA_VISIBLE_DEVICES.");
            default -> Optional.of("the NVIDIA driver did not start: " + describe(status) + ". Check nvidia-smi.");
        };
    }

    static Version version() {
        int[] version = {0};
        JCudaDriver.cuDriverGetVersion(version);
        return new Version(version[0] / 1000, version[0] % 1000 / 10);
    }

    /** A device address as JCuda and JCublas take it. */
    public static CUdeviceptr pointer(long address) {
        return new CUdeviceptr().withByteOffset(address);
    }

    /** A stream as JCuda and JCublas take it. */
    public static CUstream stream(long handle) {
        return INSTANCE.object(handle, CUstream.class);
    }

    @Override
    public int deviceCount() {
        int[] count = {0};
        check(JCudaDriver.cuDeviceGetCount(count), "counting GPUs");
        return count[0];
    }

    @Override
    public Properties properties(int ordinal) {
        CUdevice device = device(ordinal);
        byte[] name = new byte[256];
        check(JCudaDriver.cuDeviceGetName(name, name.length, device), "reading its name");
        long[] bytes = {0};
        check(JCudaDriver.cuDeviceTotalMem(bytes, device), "reading its memory size");
        return new Properties(
                new String(name, UTF_8).split("\0", -1)[0],
                new Version(
                        attribute(device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR),
                        attribute(device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)),
                attribute(device, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT),
                attribute(device, CU_DEVICE_ATTRIBUTE_CLOCK_RATE) * 1e3,
                bytes[0],
                attribute(device, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN));
    }

    @Override
    public boolean canAccess(int device, int peer) {
        int[] can = {0};
        check(JCudaDriver.cuDeviceCanAccessPeer(can, device(device), device(peer)), "asking about peer access");
        return can[0] != 0;
    }

    @Override
    public void bind(int device) {
        check(JCudaDriver.cuCtxSetCurrent(context(device)), "binding a thread");
    }

    @Override
    public boolean enablePeerAccess(int peer) {
        int status = JCudaDriver.cuCtxEnablePeerAccess(context(peer), 0);
        if (status != CUresult.CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED && status != CUresult.CUDA_ERROR_TOO_MANY_PEERS) {
            check(status, "opening access to GPU " + peer);
        }
        return status != CUresult.CUDA_ERROR_TOO_MANY_PEERS;
    }

    @Override
    public long freeBytes() {
        long[] free = {0}, total = {0};
        check(JCudaDriver.cuMemGetInfo(free, total), "reading its free memory");
        return free[0];
    }

    @Override
    public long allocate(String name, long bytes) {
        CUdeviceptr memory = new CUdeviceptr();
        check(JCudaDriver.cuMemAlloc(memory, bytes), "allocating " + bytes + " bytes");
        return Address.of(memory);
    }

    @Override
    public void free(long address) {
        NvidiaDriver.library().call("cuMemFree_v2", address);
    }

    /** Host memory goes past JCuda, which would wrap it in a ByteBuffer, and that ends at 2 GB. */
    @Override
    public MemorySegment allocatePinned(long bytes) {
        int flags = JCudaDriver.CU_MEMHOSTALLOC_PORTABLE | JCudaDriver.CU_MEMHOSTALLOC_DEVICEMAP;
        long address = askForAddress("cuMemHostAlloc", bytes, flags, "pinning " + bytes + " bytes of host memory");
        return MemorySegment.ofAddress(address).reinterpret(bytes);
    }

    @Override
    public void freePinned(long address) {
        NvidiaDriver.library().call("cuMemFreeHost", address);
    }

    @Override
    public long register(MemorySegment pages) {
        int flags = JCudaDriver.CU_MEMHOSTREGISTER_DEVICEMAP;
        check(
                NvidiaDriver.library().call("cuMemHostRegister_v2", pages, pages.byteSize(), flags),
                "pinning the node's shared memory");
        return askForAddress("cuMemHostGetDevicePointer_v2", pages.address(), 0, "mapping the node's shared memory");
    }

    @Override
    public void unregister(long hostAddress) {
        NvidiaDriver.library().call("cuMemHostUnregister", hostAddress);
    }

    @Override
    public long loadModule(String name, byte[] code) {
        CUmodule module = new CUmodule();
        check(JCudaDriver.cuModuleLoadData(module, code), "loading " + name);
        return keep(module);
    }

    @Override
    public long function(long module, String name) {
        CUfunction function = new CUfunction();
        check(
                JCudaDriver.cuModuleGetFunction(function, object(module, CUmodule.class), name),
                "looking for the kernel " + name);
        functions.put(Address.of(function), new Function(name, function));
        return Address.of(function);
    }

    @Override
    public byte[] readVariable(long module, String name) {
        CUdeviceptr address = new CUdeviceptr();
        long[] size = {0};
        check(
                JCudaDriver.cuModuleGetGlobal(address, size, object(module, CUmodule.class), name),
                "looking for " + name);
        byte[] bytes = new byte[Math.toIntExact(size[0])];
        check(JCudaDriver.cuMemcpyDtoH(Pointer.to(bytes), address, bytes.length), "reading " + name);
        return bytes;
    }

    /** The limit belongs to the function, which other jobs share. So it is set to the most, and never lowered. */
    @Override
    public void allowSharedBytes(long handle, int bytes) {
        Function kernel = Objects.requireNonNull(functions.get(handle));
        String activity = "giving " + kernel.name + " " + bytes + " bytes of shared memory";
        CUdevice device = new CUdevice();
        check(JCudaDriver.cuCtxGetDevice(device), activity);
        int[] fixed = {0};
        check(JCudaDriver.cuFuncGetAttribute(fixed, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, kernel.function), activity);
        int most = attribute(device, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN) - fixed[0];
        int limit = CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;
        check(JCudaDriver.cuFuncSetAttribute(kernel.function, limit, Math.max(bytes, most)), activity);
    }

    @Override
    public long createStream() {
        CUstream stream = new CUstream();
        check(JCudaDriver.cuStreamCreate(stream, CU_STREAM_NON_BLOCKING), "creating a stream");
        return keep(stream);
    }

    @Override
    public void destroyStream(long stream) {
        JCudaDriver.cuStreamDestroy((CUstream) objects.remove(stream));
    }

    @Override
    public boolean isIdle(long stream, String activity) {
        return isReady(JCudaDriver.cuStreamQuery(stream(stream)), activity);
    }

    @Override
    public void fill(long stream, long address, int value, long words) {
        check(JCudaDriver.cuMemsetD32Async(pointer(address), value, words, stream(stream)), "filling memory");
    }

    @Override
    public void copy(long stream, long from, long to, long bytes) {
        check(JCudaDriver.cuMemcpyAsync(pointer(to), pointer(from), bytes, stream(stream)), "copying");
    }

    @Override
    public void launch(long stream, long function, Grid grid, List<byte[]> arguments) {
        Function kernel = Objects.requireNonNull(functions.get(function));
        Pointer parameters = Pointer.to(arguments.stream().map(Pointer::to).toArray(Pointer[]::new));
        Dim3 blocks = grid.blocks(), threads = grid.threads();
        int status = JCudaDriver.cuLaunchKernel(
                kernel.function,
                blocks.x(),
                blocks.y(),
                blocks.z(),
                threads.x(),
                threads.y(),
                threads.z(),
                grid.sharedBytes(),
                stream(stream),
                parameters,
                null);
        check(status, "launching " + kernel.name);
    }

    @Override
    public long createEvent(boolean timed) {
        CUevent event = new CUevent();
        int flags = timed ? CU_EVENT_DEFAULT : CU_EVENT_DISABLE_TIMING;
        check(JCudaDriver.cuEventCreate(event, flags), "creating an event");
        return keep(event);
    }

    @Override
    public void destroyEvent(long event) {
        JCudaDriver.cuEventDestroy((CUevent) objects.remove(event));
    }

    @Override
    public void record(long stream, long event) {
        check(JCudaDriver.cuEventRecord(event(event), stream(stream)), "recording an event");
    }

    @Override
    public void waitFor(long stream, long event) {
        check(JCudaDriver.cuStreamWaitEvent(stream(stream), event(event), 0), "ordering two streams");
    }

    @Override
    public boolean hasHappened(long event, String activity) {
        return isReady(JCudaDriver.cuEventQuery(event(event)), activity);
    }

    @Override
    public double secondsBetween(long startEvent, long endEvent) {
        float[] millis = {0};
        check(JCudaDriver.cuEventElapsedTime(millis, event(startEvent), event(endEvent)), "reading its clock");
        return millis[0] / 1e3;
    }

    @Override
    public long captureGraph(long stream, Runnable work) {
        check(JCudaDriver.cuStreamBeginCapture(stream(stream), CU_STREAM_CAPTURE_MODE_THREAD_LOCAL), "recording");
        CUgraph graph = new CUgraph();
        int recorded;
        try {
            work.run();
        } finally {
            recorded = JCudaDriver.cuStreamEndCapture(stream(stream), graph);
        }
        check(recorded, "recording");
        CUgraphExec executable = new CUgraphExec();
        int prepared = JCudaDriver.cuGraphInstantiate(executable, graph, 0);
        JCudaDriver.cuGraphDestroy(graph);
        check(prepared, "preparing a graph");
        return keep(executable);
    }

    @Override
    public void launchGraph(long stream, long graph) {
        check(JCudaDriver.cuGraphLaunch(object(graph, CUgraphExec.class), stream(stream)), "launching a graph");
    }

    @Override
    public void destroyGraph(long graph) {
        JCudaDriver.cuGraphExecDestroy((CUgraphExec) objects.remove(graph));
    }

    /** The primary context is the one that cuBLAS uses too. It lasts as long as the process. */
    private CUcontext context(int ordinal) {
        return contexts.computeIfAbsent(ordinal, _ -> {
            CUcontext primary = new CUcontext();
            check(JCudaDriver.cuDevicePrimaryCtxRetain(primary, device(ordinal)), "starting");
            return primary;
        });
    }

    private long keep(NativePointerObject object) {
        objects.put(Address.of(object), object);
        return Address.of(object);
    }

    private <T> T object(long handle, Class<T> type) {
        return type.cast(Objects.requireNonNull(objects.get(handle), "the handle has been destroyed"));
    }

    private CUevent event(long handle) {
        return object(handle, CUevent.class);
    }

    private static CUdevice device(int ordinal) {
        CUdevice device = new CUdevice();
        check(JCudaDriver.cuDeviceGet(device, ordinal), "opening GPU " + ordinal);
        return device;
    }

    private static int attribute(CUdevice device, int attribute) {
        int[] value = {0};
        check(JCudaDriver.cuDeviceGetAttribute(value, attribute, device), "reading its properties");
        return value[0];
    }

    private static long askForAddress(String function, long argument, int flags, String activity) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment address = arena.allocate(JAVA_LONG);
            check(NvidiaDriver.library().call(function, address, argument, flags), activity);
            return address.get(JAVA_LONG, 0);
        }
    }

    private static boolean isReady(int status, String activity) {
        if (status != CUresult.CUDA_ERROR_NOT_READY) {
            check(status, activity);
        }
        return status == CUresult.CUDA_SUCCESS;
    }

    private static void check(int status, String activity) {
        if (status != CUresult.CUDA_SUCCESS) {
            throw DriverErrors.of(status, describe(status), activity, version());
        }
    }

    private static String describe(int status) {
        String[] text = {"unknown error"};
        JCudaDriver.cuGetErrorString(status, text);
        return text[0] + " (" + CUresult.stringFor(status) + ")";
    }
}
