package gradus.gpu;

import gradus.core.Memory;
import gradus.core.Settings;
import gradus.core.UnavailableException;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/** One device, shared by every job and thread of the process. Reading its properties creates no context. */
public final class Gpu {
    private static final Version OLDEST = new Version(7, 5);
    private static final String SIMULATION_OFFER =
            " Or add --simulate to matmul, ep, verify or lab, which runs the kernels on the CPU.";
    private static final Map<Place, Gpu> ALL = new ConcurrentHashMap<>();

    private record Place(Driver driver, int ordinal) {}

    private final Driver driver;
    private final int ordinal;
    private final Driver.Properties properties;
    private final Map<String, Driver.KernelFile> files = new ConcurrentHashMap<>();

    private Gpu(Place place) {
        driver = place.driver;
        ordinal = place.ordinal;
        properties = driver.properties(ordinal);
    }

    /** Why kernels cannot run on the GPU that these settings pick, and the cure; empty if they can. */
    public static Optional<String> obstacle(Settings settings) {
        return obstacle(settings, firstOrdinal(settings));
    }

    public static Optional<String> obstacle(Settings settings, int ordinal) {
        if (!settings.simulated()) {
            return hardwareObstacle(settings, ordinal).map(obstacle -> obstacle + SIMULATION_OFFER);
        } else if (ordinal >= count(settings)) {
            return Optional.of(
                    "there is no simulated GPU " + ordinal + ". There are " + count(settings) + ", numbered from 0.");
        }
        return KernelCompiler.findForSimulator().isEmpty() ? Optional.of(CommandCompiler.missing()) : Optional.empty();
    }

    /** The same for work that the simulator cannot do, such as cuBLAS's or a timing. */
    public static Optional<String> hardwareObstacle(Settings settings) {
        return settings.simulated()
                ? Optional.of("it needs a real GPU, and the simulated one cannot stand in. Leave out --simulate.")
                : hardwareObstacle(settings, firstOrdinal(settings));
    }

    private static Optional<String> hardwareObstacle(Settings settings, int ordinal) {
        if (NvidiaDriver.obstacle().isPresent()) {
            return NvidiaDriver.obstacle();
        }
        int count = count(settings);
        if (ordinal >= count) {
            return Optional.of("there is no GPU " + ordinal + ". This machine has " + count + ", numbered from 0.");
        }
        Gpu gpu = of(settings, ordinal);
        if (gpu.capability().digits() < OLDEST.digits()) {
            return Optional.of(gpu.name() + " has compute capability " + gpu.capability() + ". Use a GPU of " + OLDEST
                    + " (Turing) or later.");
        }
        return Nvrtc.find().isEmpty() ? Optional.of(Nvrtc.missing()) : Optional.empty();
    }

    /** The first device in the settings, or else GPU 0. */
    public static Gpu of(Settings settings) {
        return of(settings, firstOrdinal(settings));
    }

    public static Gpu of(Settings settings, int ordinal) {
        return ALL.computeIfAbsent(new Place(driver(settings), ordinal), Gpu::new);
    }

    /** How many GPUs there are to choose from. */
    public static int count(Settings settings) {
        return driver(settings).deviceCount();
    }

    private static Driver driver(Settings settings) {
        if (settings.simulated()) {
            return Simulator.get();
        }
        NvidiaDriver.obstacle().ifPresent(obstacle -> {
            throw new UnavailableException(obstacle);
        });
        return JcudaDriver.INSTANCE;
    }

    private static int firstOrdinal(Settings settings) {
        return settings.devices().isEmpty() ? 0 : settings.devices().getFirst();
    }

    public int ordinal() {
        return ordinal;
    }

    public boolean isSimulated() {
        return driver instanceof Simulator;
    }

    public String name() {
        return properties.name();
    }

    public Version capability() {
        return properties.capability();
    }

    public int multiprocessors() {
        return properties.multiprocessors();
    }

    public long memoryBytes() {
        return properties.memoryBytes();
    }

    /** The most shared memory that a kernel can ask for. */
    public int sharedBytesPerBlock() {
        return properties.sharedBytesPerBlock();
    }

    /** What the FP32 cores can do in a second. Turing and the A100 have 64 in a multiprocessor, later chips 128. */
    public double peakFlops() {
        return 2.0 * (capability().digits() <= 80 ? 64 : 128) * multiprocessors() * properties.hertz();
    }

    /** Whether this GPU's kernels can reach the other's memory directly. */
    public boolean canAccess(Gpu peer) {
        return driver.canAccess(ordinal, peer.ordinal);
    }

    /** Lets this GPU's kernels and copies reach the other's memory directly, if they can; and says whether they do. */
    public boolean openAccessTo(Gpu peer) {
        return peer.ordinal == ordinal || (canAccess(peer) && bind().enablePeerAccess(peer.ordinal));
    }

    /** Refuses {@code what} unless this many bytes of device memory are free. */
    public void requireFree(String what, long bytes) {
        String cure = "Use a smaller size, or end other programs on that GPU.";
        Memory.require(what, bytes, bind().freeBytes(), toString(), cure);
    }

    /** Directs this thread's calls to this GPU, and returns the driver. The driver keeps that choice per thread. */
    public Driver bind() {
        driver.bind(ordinal);
        return driver;
    }

    /** The {@code extern "C"} kernel with this name in a resource such as "naive.cu", compiled at first use. */
    public Kernel kernel(String file, String name) {
        return kernel(file, name, Map.of());
    }

    /** The same with these macros defined, so that a file of templates is compiled only for the case at hand. */
    public Kernel kernel(String file, String name, Map<String, String> macros) {
        return kernel(file, name, macros, target());
    }

    /** The same as the oldest GPU would get it, as PTX that the driver finishes for this one. */
    public Kernel oldestKernel(String file, String name) {
        return kernel(file, name, Map.of(), "compute_" + OLDEST.digits());
    }

    /** A kernel of code that was compiled elsewhere. */
    public Kernel kernel(byte[] code, String name) {
        return bind().load(this, name, code).kernel(name);
    }

    /** The code of a source that is not among the resources. It is not cached. */
    public byte[] compile(KernelSource source) {
        return compiler().compile(source, target());
    }

    @Override
    public String toString() {
        return (isSimulated() ? "simulated GPU " : "GPU ") + ordinal;
    }

    private Kernel kernel(String file, String name, Map<String, String> macros, String target) {
        Driver.KernelFile loaded = files.computeIfAbsent(
                file + " " + macros + " " + target,
                _ -> bind().load(this, file, compileResource(file, macros, target)));
        return loaded.kernel(name);
    }

    private byte[] compileResource(String file, Map<String, String> macros, String target) {
        return KernelCache.ofUser().compile(compiler(), KernelSource.load(file).defining(macros), target);
    }

    private String target() {
        return isSimulated()
                ? "compute_" + capability().digits()
                : nvrtc().target(capability().digits());
    }

    private KernelCompiler compiler() {
        return isSimulated() ? KernelCompiler.forSimulator() : nvrtc();
    }

    private static Nvrtc nvrtc() {
        return Nvrtc.find().orElseThrow(() -> new UnavailableException(Nvrtc.missing()));
    }
}
