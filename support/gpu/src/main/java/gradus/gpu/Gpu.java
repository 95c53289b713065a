package gradus.gpu;

import static gradus.gpu.Driver.check;
import static java.nio.charset.StandardCharsets.UTF_8;
import static jcuda.driver.CUdevice_attribute.CU_DEVICE_ATTRIBUTE_CLOCK_RATE;
import static jcuda.driver.CUdevice_attribute.CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR;
import static jcuda.driver.CUdevice_attribute.CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR;
import static jcuda.driver.CUdevice_attribute.CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT;
import static jcuda.driver.CUresult.CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED;
import static jcuda.driver.CUresult.CUDA_ERROR_TOO_MANY_PEERS;

import gradus.core.Memory;
import gradus.core.Settings;
import gradus.core.UnavailableException;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import jcuda.driver.CUcontext;
import jcuda.driver.CUdevice;
import jcuda.driver.CUmodule;
import jcuda.driver.JCudaDriver;
import org.jspecify.annotations.Nullable;

/** One device, shared by every job and thread of the process. Reading its properties creates no context. */
public final class Gpu {
    private static final Version OLDEST = new Version(7, 5);
    private static final Map<Integer, Gpu> BY_ORDINAL = new ConcurrentHashMap<>();

    private final int ordinal;
    private final CUdevice device = new CUdevice();
    private final String name;
    private final Version capability;
    private final int multiprocessors;
    private final double hertz;
    private final Map<String, CUmodule> modules = new ConcurrentHashMap<>();
    private volatile @Nullable CUcontext context;

    private Gpu(int ordinal) {
        this.ordinal = ordinal;
        check(JCudaDriver.cuDeviceGet(device, ordinal), "opening GPU " + ordinal);
        byte[] text = new byte[256];
        check(JCudaDriver.cuDeviceGetName(text, text.length, device), "reading its name");
        name = new String(text, UTF_8).split("\0", -1)[0];
        capability = new Version(
                attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR),
                attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR));
        multiprocessors = attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
        hertz = attribute(CU_DEVICE_ATTRIBUTE_CLOCK_RATE) * 1e3;
    }

    /** Why kernels cannot run on the GPU that these settings pick, and the cure; empty if they can. */
    public static Optional<String> obstacle(Settings settings) {
        return obstacle(ordinalIn(settings));
    }

    public static Optional<String> obstacle(int ordinal) {
        if (Driver.obstacle().isPresent()) {
            return Driver.obstacle();
        }
        int count = Driver.deviceCount();
        if (ordinal >= count) {
            return Optional.of("there is no GPU " + ordinal + ". This machine has " + count + ", numbered from 0.");
        }
        Gpu gpu = of(ordinal);
        if (gpu.capability.digits() < OLDEST.digits()) {
            return Optional.of(gpu.name + " has compute capability " + gpu.capability + ". Use a GPU of " + OLDEST
                    + " (Turing) or later.");
        }
        return Nvrtc.find().isEmpty() ? Optional.of(Nvrtc.missing()) : Optional.empty();
    }

    /** The first device in the settings, or else GPU 0. */
    public static Gpu of(Settings settings) {
        return of(ordinalIn(settings));
    }

    public static Gpu of(int ordinal) {
        Driver.obstacle().ifPresent(obstacle -> {
            throw new UnavailableException(obstacle);
        });
        return BY_ORDINAL.computeIfAbsent(ordinal, Gpu::new);
    }

    private static int ordinalIn(Settings settings) {
        return settings.devices().isEmpty() ? 0 : settings.devices().getFirst();
    }

    public int ordinal() {
        return ordinal;
    }

    public String name() {
        return name;
    }

    public Version capability() {
        return capability;
    }

    public int multiprocessors() {
        return multiprocessors;
    }

    /** What the FP32 cores can do in a second. Turing and the A100 have 64 in a multiprocessor, later chips 128. */
    public double peakFlops() {
        return 2.0 * (capability.digits() <= 80 ? 64 : 128) * multiprocessors * hertz;
    }

    /** One of the driver's {@code CUdevice_attribute} values. */
    public int attribute(int attribute) {
        int[] value = {0};
        check(JCudaDriver.cuDeviceGetAttribute(value, attribute, device), "reading its properties");
        return value[0];
    }

    public long memoryBytes() {
        long[] bytes = {0};
        check(JCudaDriver.cuDeviceTotalMem(bytes, device), "reading its memory size");
        return bytes[0];
    }

    /** Whether this GPU's kernels can reach the other's memory directly. */
    public boolean canAccess(Gpu peer) {
        int[] can = {0};
        check(JCudaDriver.cuDeviceCanAccessPeer(can, device, peer.device), "asking about peer access");
        return can[0] != 0;
    }

    /** Lets this GPU's kernels and copies reach the other's memory directly, if they can; and says whether they do. */
    public boolean openAccessTo(Gpu peer) {
        if (peer.ordinal == ordinal) {
            return true;
        }
        if (!canAccess(peer)) {
            return false;
        }
        bind();
        int status = JCudaDriver.cuCtxEnablePeerAccess(peer.retainContext(), 0);
        if (status != CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED && status != CUDA_ERROR_TOO_MANY_PEERS) {
            check(status, "opening access to " + peer);
        }
        return status != CUDA_ERROR_TOO_MANY_PEERS;
    }

    /** Refuses {@code what} unless this many bytes of device memory are free. */
    public void requireFree(String what, long bytes) {
        bind();
        long[] free = {0}, total = {0};
        check(JCudaDriver.cuMemGetInfo(free, total), "reading its free memory");
        Memory.require(what, bytes, free[0], toString(), "Use a smaller size, or end other programs on that GPU.");
    }

    /** Directs this thread's driver calls to this GPU. The driver keeps that choice per thread. */
    public void bind() {
        CUcontext current = context;
        check(JCudaDriver.cuCtxSetCurrent(current != null ? current : retainContext()), "binding a thread");
    }

    /** The {@code extern "C"} kernel with this name in a resource such as "naive.cu", compiled at first use. */
    public Kernel kernel(String file, String name) {
        return kernel(file, name, nvrtc -> nvrtc.target(capability.digits()));
    }

    /** The same as the oldest GPU would get it, as PTX that the driver finishes for this one. */
    public Kernel oldestKernel(String file, String name) {
        return kernel(file, name, _ -> "compute_" + OLDEST.digits());
    }

    @Override
    public String toString() {
        return "GPU " + ordinal;
    }

    /** The primary context is the one that cuBLAS uses too. It lasts as long as the process. */
    private synchronized CUcontext retainContext() {
        CUcontext primary = context;
        if (primary == null) {
            primary = new CUcontext();
            check(JCudaDriver.cuDevicePrimaryCtxRetain(primary, device), "starting");
            context = primary;
        }
        return primary;
    }

    private Kernel kernel(String file, String name, Function<Nvrtc, String> targetOf) {
        bind();
        Nvrtc nvrtc = Nvrtc.find().orElseThrow(() -> new UnavailableException(Nvrtc.missing()));
        String target = targetOf.apply(nvrtc);
        return new Kernel(this, modules.computeIfAbsent(file + " " + target, _ -> load(nvrtc, file, target)), name);
    }

    private static CUmodule load(Nvrtc nvrtc, String file, String target) {
        byte[] code = nvrtc.compile(KernelSource.load(file), target, KernelCache.ofUser());
        CUmodule module = new CUmodule();
        check(JCudaDriver.cuModuleLoadData(module, code), "loading " + file);
        return module;
    }
}
