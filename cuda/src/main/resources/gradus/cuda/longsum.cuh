// Keeps a long sum accurate.
//
// Each addition rounds by up to 2^-24 of the running sum, so the error grows with the number of terms: a float that
// counts ones stops at 2^24. So a long k is cut into runs. After each run a thread adds its sums to their totals, which
// wait in C. What that addition rounds off starts the next run, as in Kahan's summation. The error is then that of one
// run, however many runs there are.
#pragma once

// The most terms in one running sum. So many equal terms, whose errors do not cancel, lose less than 1e-4 of it.
constexpr unsigned MOST_TERMS = 4096;

// One of the runs that cover the steps along k: for (Run run(steps, longest); run.steps > 0; run.advance()).
struct Run {
    unsigned allSteps, first = 0, steps;

    __device__ Run(unsigned allSteps, unsigned longest) : allSteps(allSteps), steps(min(allSteps, longest)) {}

    __device__ void advance() { first += steps, steps = min(steps, allSteps - first); }

    __device__ bool isOnly() const { return steps == allSteps; }

    // Ends this run for N sums of one thread. Sum i has its total at totalOf(i), if isInside(i): a tile may overhang
    // the edge of C. After the last run the sums are whole.
    template <int N, class TotalOf, class IsInside>
    __device__ void end(float* sums, TotalOf totalOf, IsInside isInside) const {
        bool last = first + steps == allSteps;
        float before[N];  // Every load starts before the first is waited for.
#pragma unroll
        for (int i = 0; i < N; i++) before[i] = first > 0 && isInside(i) ? *totalOf(i) : 0.0f;
#pragma unroll
        for (int i = 0; i < N; i++) {
            float total = before[i] + sums[i], lost = sums[i] - (total - before[i]);
            if (!last && isInside(i)) *totalOf(i) = total;
            sums[i] = last ? total : isfinite(lost) ? lost : 0.0f;
        }
    }
};

// Returns its argument, but the compiler cannot tell. It would otherwise work out every address that Run::end needs
// before the loop over runs, and keep them in registers that the multiply-adds need.
__device__ inline unsigned notBeforeHere(unsigned value) {
    asm volatile("" : "+r"(value));
    return value;
}
