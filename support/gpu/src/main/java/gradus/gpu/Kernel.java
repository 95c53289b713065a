package gradus.gpu;

import static gradus.gpu.Driver.check;
import static jcuda.driver.CUdevice_attribute.CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN;
import static jcuda.driver.CUfunction_attribute.CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;
import static jcuda.driver.CUfunction_attribute.CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES;

import java.util.Arrays;
import jcuda.Pointer;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUfunction;
import jcuda.driver.CUmodule;
import jcuda.driver.JCudaDriver;

/** A compiled {@code __global__} function on one GPU. */
public final class Kernel {
    private final Gpu gpu;
    private final CUmodule module;
    private final String name;
    private final CUfunction function = new CUfunction();
    private int sharedBytes;

    public Kernel(Gpu gpu, CUmodule module, String name) {
        this.gpu = gpu;
        this.module = module;
        this.name = name;
        check(JCudaDriver.cuModuleGetFunction(function, module, name), "looking for the kernel " + name);
    }

    /** Gives each block of later launches this much dynamic shared memory, which may be more than the usual 48 KB. */
    public Kernel withSharedBytes(int bytes) {
        gpu.bind();
        // The limit belongs to the function, which other jobs share. So it is set to the most, and never lowered.
        int[] fixed = {0};
        check(
                JCudaDriver.cuFuncGetAttribute(fixed, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, function),
                "asking about " + name);
        int most = gpu.attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN) - fixed[0];
        check(
                JCudaDriver.cuFuncSetAttribute(
                        function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, Math.max(bytes, most)),
                "giving " + name + " " + bytes + " bytes of shared memory");
        sharedBytes = bytes;
        return this;
    }

    /**
     * Queues the kernel on a one-dimensional grid, the only dimension that reaches 2³¹−1 blocks. An argument is an
     * Integer, a Float, a Long (also for a device address) or a {@link Struct} or its source.
     */
    public void launch(GpuStream stream, long blocks, int threads, Object... arguments) {
        Pointer parameters =
                Pointer.to(Arrays.stream(arguments).map(Kernel::pointerTo).toArray(Pointer[]::new));
        int grid = Math.toIntExact(blocks);
        check(
                JCudaDriver.cuLaunchKernel(
                        function, grid, 1, 1, threads, 1, 1, sharedBytes, stream.bound(), parameters, null),
                "launching " + name);
    }

    /** Reads an {@code extern "C" __constant__} array or struct of ints from the kernel's file. */
    public int[] constants(String symbol) {
        gpu.bind();
        CUdeviceptr address = new CUdeviceptr();
        long[] bytes = {0};
        check(JCudaDriver.cuModuleGetGlobal(address, bytes, module, symbol), "looking for " + symbol);
        int[] values = new int[(int) bytes[0] / Integer.BYTES];
        check(JCudaDriver.cuMemcpyDtoH(Pointer.to(values), address, bytes[0]), "reading " + symbol);
        return values;
    }

    private static Pointer pointerTo(Object argument) {
        return switch (argument) {
            case Integer value -> Pointer.to(new int[] {value});
            case Long value -> Pointer.to(new long[] {value});
            case Float value -> Pointer.to(new float[] {value});
            case Struct.Source source -> Pointer.to(source.toStruct().toBytes());
            case Struct struct -> Pointer.to(struct.toBytes());
            default -> throw new IllegalArgumentException("a kernel cannot take a " + argument.getClass());
        };
    }
}
