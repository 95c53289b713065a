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

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import jcuda.NativePointerObject;
import jcuda.Pointer;
import jcuda.driver.CUcontext;
import jcuda.driver.CUdevice;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUevent;
import jcuda.driver.CUfunction;
import jcuda.driver.CUmodule;
import jcuda.driver.CUresult;
import jcuda.driver.CUstream;
import jcuda.driver.JCudaDriver;

/** NVIDIA's driver, through JCuda. Freeing ignores errors: after a kernel's fault every call fails. */
public final class JcudaDriver implements Driver {
    static final JcudaDriver INSTANCE = new JcudaDriver();

    /** JCuda shows the address in a pointer or a handle only to subclasses. */
    static final class Address extends NativePointerObject {
        private Address(NativePointerObject object) {
            super(object);
        }

        static long of(NativePointerObject object) {
            return new Address(object).getNativePointer();
        }
    }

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
    public static CUstream stream(GpuStream stream) {
        return ((JcudaStream) stream).bound();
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
    public long allocate(DeviceArena owner, String name, long bytes) {
        CUdeviceptr memory = new CUdeviceptr();
        check(JCudaDriver.cuMemAlloc(memory, bytes), "allocating " + bytes + " bytes");
        long address = Address.of(memory);
        owner.onClose(() -> NvidiaDriver.library().call("cuMemFree_v2", address));
        return address;
    }

    /** Host memory goes past JCuda, which would wrap it in a ByteBuffer, and that ends at 2 GB. */
    @Override
    public MemorySegment allocatePinned(DeviceArena owner, long bytes) {
        int flags = JCudaDriver.CU_MEMHOSTALLOC_PORTABLE | JCudaDriver.CU_MEMHOSTALLOC_DEVICEMAP;
        long address = askForAddress("cuMemHostAlloc", bytes, flags, "pinning " + bytes + " bytes of host memory");
        owner.onClose(() -> NvidiaDriver.library().call("cuMemFreeHost", address));
        return MemorySegment.ofAddress(address).reinterpret(bytes);
    }

    @Override
    public long register(DeviceArena owner, MemorySegment pages) {
        int flags = JCudaDriver.CU_MEMHOSTREGISTER_DEVICEMAP;
        int status = NvidiaDriver.library().call("cuMemHostRegister_v2", pages, pages.byteSize(), flags);
        check(status, "pinning the node's shared memory");
        // A bare address, since an owner that is busy is released later, when the pages' arena may be closed.
        long start = pages.address();
        owner.onClose(() -> NvidiaDriver.library().call("cuMemHostUnregister", start));
        return askForAddress("cuMemHostGetDevicePointer_v2", start, 0, "mapping the node's shared memory");
    }

    @Override
    public KernelFile load(Gpu gpu, String name, byte[] code) {
        CUmodule module = new CUmodule();
        check(JCudaDriver.cuModuleLoadData(module, code), "loading " + name);
        return kernel -> new Function(gpu, module, kernel);
    }

    @Override
    public GpuStream createStream(DeviceArena owner) {
        return new JcudaStream(owner);
    }

    @Override
    public GpuEvent createEvent(DeviceArena owner, boolean timed) {
        CUevent event = new CUevent();
        check(
                JCudaDriver.cuEventCreate(event, timed ? CU_EVENT_DEFAULT : CU_EVENT_DISABLE_TIMING),
                "creating an event");
        owner.onClose(() -> JCudaDriver.cuEventDestroy(event));
        return new JcudaStream.Event(event);
    }

    private static final class Function extends Kernel {
        private final Gpu gpu;
        private final CUmodule module;
        private final String name;
        private final CUfunction function = new CUfunction();

        Function(Gpu gpu, CUmodule module, String name) {
            this.gpu = gpu;
            this.module = module;
            this.name = name;
            gpu.bind();
            check(JCudaDriver.cuModuleGetFunction(function, module, name), "looking for the kernel " + name);
        }

        @Override
        protected void queue(GpuStream stream, Grid grid, List<byte[]> arguments) {
            Pointer parameters = Pointer.to(arguments.stream().map(Pointer::to).toArray(Pointer[]::new));
            Dim3 blocks = grid.blocks(), threads = grid.threads();
            int status = JCudaDriver.cuLaunchKernel(
                    function,
                    blocks.x(),
                    blocks.y(),
                    blocks.z(),
                    threads.x(),
                    threads.y(),
                    threads.z(),
                    grid.sharedBytes(),
                    ((JcudaStream) stream).bound(),
                    parameters,
                    null);
            check(status, "launching " + name);
        }

        @Override
        protected byte[] variable(String symbol) {
            gpu.bind();
            CUdeviceptr address = new CUdeviceptr();
            long[] size = {0};
            check(JCudaDriver.cuModuleGetGlobal(address, size, module, symbol), "looking for " + symbol);
            byte[] bytes = new byte[Math.toIntExact(size[0])];
            check(JCudaDriver.cuMemcpyDtoH(Pointer.to(bytes), address, bytes.length), "reading " + symbol);
            return bytes;
        }

        /** The limit belongs to the function, which other jobs share. So it is set to the most, and never lowered. */
        @Override
        protected void allowSharedBytes(int bytes) {
            gpu.bind();
            String activity = "giving " + name + " " + bytes + " bytes of shared memory";
            int[] fixed = {0};
            check(JCudaDriver.cuFuncGetAttribute(fixed, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, function), activity);
            int most = Math.max(bytes, gpu.sharedBytesPerBlock() - fixed[0]);
            check(
                    JCudaDriver.cuFuncSetAttribute(function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, most),
                    activity);
        }
    }

    /** The primary context is the one that cuBLAS uses too. It lasts as long as the process. */
    private CUcontext context(int ordinal) {
        return contexts.computeIfAbsent(ordinal, _ -> {
            CUcontext primary = new CUcontext();
            check(JCudaDriver.cuDevicePrimaryCtxRetain(primary, device(ordinal)), "starting");
            return primary;
        });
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

    static void check(int status, String activity) {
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
