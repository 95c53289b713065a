// Every block adds to a counter of its own, so no two blocks ever touch the same word. Only the distance between the
// counters varies.
//
// ./gradus lab counter-stride

extern "C" __global__ void count(char* counters, int stride, int adds) {
    auto* counter = reinterpret_cast<unsigned long long*>(counters + size_t(blockIdx.x) * stride);
    // One lane of each warp: the compiler would merge the additions of several lanes into one.
    if (threadIdx.x % 32 != 0) return;
    for (int i = 0; i < adds; i++) atomicAdd(counter, 1ull);
}
