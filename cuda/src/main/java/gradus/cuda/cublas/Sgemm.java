package gradus.cuda.cublas;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT;

import gradus.core.RunFailedException;
import gradus.core.UnavailableException;
import gradus.cuda.matmul.ProductArgs;
import gradus.gpu.DeviceArena;
import gradus.gpu.JcudaDriver;
import gradus.gpu.JcudaNatives;
import gradus.platform.NativeLibrary;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import jcuda.Pointer;
import jcuda.jcublas.JCublas2;
import jcuda.jcublas.cublasHandle;
import jcuda.jcublas.cublasMath;
import jcuda.jcublas.cublasOperation;
import jcuda.jcublas.cublasStatus;
import jcuda.runtime.cudaStream_t;

/**
 * cuBLAS's FP32 product on a workspace's stream.
 *
 * <p>cuBLAS is column-major, and a row-major matrix read that way is its transpose. So it is asked for Cᵀ = Bᵀ·Aᵀ.
 */
@FunctionalInterface
interface Sgemm {
    int AS_IS = cublasOperation.CUBLAS_OP_N;

    /**
     * The default mode is true FP32 too, and as fast, but NVIDIA_TF32_OVERRIDE=1 or CUBLAS_EMULATE_SINGLE_PRECISION=1 in
     * the environment would move it to the tensor cores.
     */
    int TRUE_FP32 = cublasMath.CUBLAS_PEDANTIC_MATH;

    /** What NVIDIA recommends for Hopper. With none of its own, cuBLAS would allocate some inside a CUDA graph. */
    long SCRATCH_BYTES = 32L << 20;

    /** Queues the product. The calling thread must be bound to the GPU. */
    void queue(ProductArgs p);

    /** JCublas is linked against cuBLAS 12, which must be loaded by now. */
    static Sgemm throughJcublas(DeviceArena workspace) {
        if (!JcudaNatives.load(JCublas2::initialize)) {
            throw new UnavailableException("JCublas's native library did not load. " + JcudaNatives.CURE);
        }
        workspace.gpu().bind();
        cudaStream_t stream = new cudaStream_t(JcudaDriver.stream(workspace.stream()));
        cublasHandle handle = new cublasHandle();
        check(JCublas2.cublasCreate(handle));
        workspace.onClose(() -> JCublas2.cublasDestroy(handle));
        check(JCublas2.cublasSetStream(handle, stream));
        check(JCublas2.cublasSetMathMode(handle, TRUE_FP32));
        Pointer scratch = JcudaDriver.pointer(workspace.allocate("cuBLAS", SCRATCH_BYTES));
        check(JCublas2.cublasSetWorkspace(handle, scratch, SCRATCH_BYTES));
        Pointer one = Pointer.to(new float[] {1}), zero = Pointer.to(new float[] {0});
        return p -> {
            Pointer a = JcudaDriver.pointer(p.a()), b = JcudaDriver.pointer(p.b()), c = JcudaDriver.pointer(p.c());
            int m = p.m(), n = p.n(), k = p.k();
            check(JCublas2.cublasSgemm(handle, AS_IS, AS_IS, n, m, k, one, b, n, a, k, zero, c, n));
        };
    }

    /** No JCublas exists for cuBLAS 13. */
    static Sgemm throughForeignCalls(NativeLibrary cublas, DeviceArena workspace) {
        workspace.gpu().bind();
        long stream = workspace.stream().handle();
        Arena arena = Arena.ofAuto();
        MemorySegment created = arena.allocate(ADDRESS);
        check(cublas.call("cublasCreate_v2", created));
        MemorySegment handle = created.get(ADDRESS, 0);
        workspace.onClose(() -> cublas.call("cublasDestroy_v2", handle));
        check(cublas.call("cublasSetStream_v2", handle, stream));
        check(cublas.call("cublasSetMathMode", handle, TRUE_FP32));
        check(cublas.call("cublasSetWorkspace_v2", handle, workspace.allocate("cuBLAS", SCRATCH_BYTES), SCRATCH_BYTES));
        MemorySegment one = arena.allocateFrom(JAVA_FLOAT, 1), zero = arena.allocateFrom(JAVA_FLOAT, 0);
        return p -> {
            long a = p.a(), b = p.b(), c = p.c();
            int m = p.m(), n = p.n(), k = p.k();
            check(cublas.call("cublasSgemm_v2", handle, AS_IS, AS_IS, n, m, k, one, b, n, a, k, zero, c, n));
        };
    }

    static void check(int status) {
        if (status != cublasStatus.CUBLAS_STATUS_SUCCESS) {
            throw new RunFailedException("cuBLAS failed with " + cublasStatus.stringFor(status) + ".");
        }
    }
}
