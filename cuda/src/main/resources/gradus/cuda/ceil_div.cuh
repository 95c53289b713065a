#pragma once

// How many pieces of this size cover the count.
__device__ inline unsigned ceilDiv(unsigned count, unsigned size) { return (count + size - 1) / size; }
