// The two sides of a GPU's roofline: arithmetic with no memory, and memory with next to no arithmetic.

constexpr int CHAINS = 16;  // GpuPeak.java counts the operations by these two.
constexpr int STEPS = 16384;

// Independent chains of multiply-adds on registers.
extern "C" __global__ void spin(float* sink, float scale) {
  float chain[CHAINS];
#pragma unroll
  for (int i = 0; i < CHAINS; i++) chain[i] = threadIdx.x + i;
#pragma unroll 32
  for (int step = 0; step < STEPS; step++) {
#pragma unroll
    for (int i = 0; i < CHAINS; i++) chain[i] = fmaf(chain[i], scale, 1.0f);
  }
  float sum = 0;
#pragma unroll
  for (int i = 0; i < CHAINS; i++) sum += chain[i];
  if (sum < 0) *sink = sum;  // Never true, but the compiler cannot know, so it must keep the loop.
}

// Reads every quad once, with neighbouring threads on neighbouring quads.
extern "C" __global__ void sweep(float* sink, const float4* __restrict__ quads, long long count) {
  long long stride = (long long)gridDim.x * blockDim.x;
  float sum = 0;
#pragma unroll 4
  for (long long i = (long long)blockIdx.x * blockDim.x + threadIdx.x; i < count; i += stride) {
    float4 quad = quads[i];
    sum += quad.x + quad.y + quad.z + quad.w;
  }
  if (sum < 0) *sink = sum;
}
