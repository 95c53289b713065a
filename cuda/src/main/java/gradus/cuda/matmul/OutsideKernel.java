package gradus.cuda.matmul;

import gradus.core.Settings;
import gradus.core.UnavailableException;
import gradus.gpu.Gpu;
import gradus.gpu.KernelSource;
import gradus.gpu.Nvrtc;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;

/** A {@link TiledKernel} whose source is not among the resources, such as a student's. It is never cached. */
public final class OutsideKernel {
    private static final String CONTRACT = "product.cuh";

    /** With no GPU to ask, compile for one that has nearly every instruction. */
    private static final int ASSUMED_CAPABILITY = 90;

    private OutsideKernel() {}

    /** The headers that define a kernel's argument and its search, by name. */
    public static SortedMap<String, String> givenHeaders() {
        KernelSource contract = KernelSource.load(CONTRACT);
        SortedMap<String, String> headers = new TreeMap<>(contract.headers());
        headers.put(CONTRACT, contract.text());
        return headers;
    }

    /** The code for GPU 0, if there is one. Throws RunFailedException with the compiler's errors. */
    public static byte[] compile(String file, String text, Map<String, String> headers) {
        Nvrtc nvrtc = Nvrtc.find().orElseThrow(() -> new UnavailableException(Nvrtc.missing()));
        int capability = Gpu.obstacle(Settings.defaults()).isEmpty()
                ? Gpu.of(Settings.defaults()).capability().digits()
                : ASSUMED_CAPABILITY;
        return nvrtc.compile(new KernelSource(file, text, new TreeMap<>(headers)), nvrtc.target(capability));
    }

    /** Throws RunFailedException unless the code has the kernel NAME and a NAME_tiling that can be launched. */
    public static TiledKernel load(Gpu gpu, byte[] code, String name) {
        return TiledKernel.of(gpu.kernel(code, name), name);
    }
}
