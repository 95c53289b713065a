// Runs one product of small whole numbers, to debug with. It is not graded. The arguments are m, n and k.
//
//   nvcc -std=c++17 -arch=native -lineinfo src/main/cuda/main.cu -o debug && compute-sanitizer ./debug 131 70 45
#include <cstdio>
#include <cstdlib>
#include <vector>

#include "matmul.cu"

static void check(cudaError_t status) {
    if (status != cudaSuccess) {
        std::printf("The GPU failed: %s.\n", cudaGetErrorString(status));
        std::exit(1);
    }
}

template <class T>
static T* upload(const std::vector<T>& values) {
    T* copy;
    check(cudaMalloc(&copy, values.size() * sizeof(T)));
    check(cudaMemcpy(copy, values.data(), values.size() * sizeof(T), cudaMemcpyHostToDevice));
    return copy;
}

int main(int count, char** arguments) {
    auto size = [&](int position) -> unsigned { return position < count ? std::atoi(arguments[position]) : 70; };
    unsigned m = size(1), n = size(2), k = size(3);
    std::vector<float> a(m * k), b(k * n), c(m * n, NAN);
    for (float& cell : a) cell = std::rand() % 9 - 4;
    for (float& cell : b) cell = std::rand() % 9 - 4;
    std::vector<Key> minima(2, NO_KEY);
    Product p = {upload(a), upload(b), upload(c), upload(minima), m, n, k, 0, n};

    Tiling tiling;
    check(cudaMemcpyFromSymbol(&tiling, matmul_tiling, sizeof tiling));
    check(cudaFuncSetAttribute(matmul, cudaFuncAttributeMaxDynamicSharedMemorySize, tiling.dynamicSharedBytes));
    unsigned tiles = (m + tiling.rows - 1) / tiling.rows * ((n + tiling.cols - 1) / tiling.cols);
    matmul<<<tiles, tiling.threads, tiling.dynamicSharedBytes>>>(p);
    check(cudaGetLastError());
    check(cudaMemcpy(c.data(), p.c, c.size() * sizeof(float), cudaMemcpyDeviceToHost));
    check(cudaMemcpy(minima.data(), p.minima, 2 * sizeof(Key), cudaMemcpyDeviceToHost));

    for (unsigned row = 0; row < m; row++) {
        for (unsigned col = 0; col < n; col++) {
            float expected = 0;
            for (unsigned i = 0; i < k; i++) expected += a[row * k + i] * b[i * n + col];
            if (c[row * n + col] != expected) {
                std::printf("Wrong: C[%u][%u] is %g, not %g.\n", row, col, c[row * n + col], expected);
                return 1;
            }
        }
    }
    std::printf("C is right. The search gives the indices %d and %d.\n", int(minima[0]), int(minima[1]));
}
