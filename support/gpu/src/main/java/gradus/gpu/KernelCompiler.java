package gradus.gpu;

import gradus.core.UnavailableException;
import java.util.List;
import java.util.Optional;

/** Compiles CUDA C++. A GPU needs {@link Nvrtc}; the simulator needs only PTX, which nvcc and clang++ can make too. */
public interface KernelCompiler {
    /** Names the program that compiles for the simulator, instead of the first that is found. */
    String VARIABLE = "GRADUS_CUDA_COMPILER";

    /** NVRTC, or else nvcc or clang++. */
    static Optional<KernelCompiler> findForSimulator() {
        return System.getenv().getOrDefault(VARIABLE, "").isEmpty()
                ? Nvrtc.find().map(KernelCompiler.class::cast).or(CommandCompiler::find)
                : CommandCompiler.find();
    }

    /** The same, or else an exception with the cure. */
    static KernelCompiler forSimulator() {
        return findForSimulator().orElseThrow(() -> new UnavailableException(CommandCompiler.missing()));
    }

    /** Such as "NVRTC 13.0". */
    String name();

    String location();

    /**
     * Machine code for a target such as sm_90, or PTX for one such as compute_80. Throws RunFailedException with the
     * compiler's errors, which start on the message's second line.
     */
    byte[] compile(KernelSource source, String target);

    /** All but the source that decides what {@link #compile} gives. */
    List<String> options(String target);
}
