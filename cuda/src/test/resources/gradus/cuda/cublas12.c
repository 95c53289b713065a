/* A stand-in libcublas.so.12 that forwards to cuBLAS 13, so that the JCublas path can be tested under CUDA 13.
   CUBLAS_13 names the real library, which the process has loaded. Only the functions that Gradus reaches are here. */
#include <dlfcn.h>

#define FORWARD(name, parameters, arguments)                            \
    int name parameters {                                               \
        static int(*real) parameters;                                   \
        if (!real) real = dlsym(dlopen(CUBLAS_13, RTLD_LAZY), #name);   \
        return real arguments;                                          \
    }

FORWARD(cublasCreate_v2, (void** handle), (handle))
FORWARD(cublasDestroy_v2, (void* handle), (handle))
FORWARD(cublasSetStream_v2, (void* handle, void* stream), (handle, stream))
FORWARD(cublasSetMathMode, (void* handle, int mode), (handle, mode))
FORWARD(cublasSetWorkspace_v2, (void* handle, void* memory, unsigned long bytes), (handle, memory, bytes))
FORWARD(cublasGetPointerMode_v2, (void* handle, int* mode), (handle, mode))
FORWARD(cublasSgemm_v2,
        (void* handle, int opA, int opB, int m, int n, int k, void* alpha, void* a, int lda, void* b, int ldb,
         void* beta, void* c, int ldc),
        (handle, opA, opB, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc))

/* Property 0 is the major version. */
int cublasGetProperty(int property, int* value) {
    *value = property == 0 ? 12 : 0;
    return 0;
}
