// What the experts work on, for any rung whose received rows are on a GPU. DeviceExperts.java fills it in, by name.
#pragma once
#include "ep/formats.cuh"

// The inboxes of some consecutive ranks. Here rows are numbered through all of those, maxRows to each, and experts are
// numbered from the first rank's first. A *pair* is a row and one of its slots.
struct Inboxes {
    const char* rows;
    const char* labels;
    const int* rowCounts;
    const int* arrivals;  // If one rank's rows and results lie among gaps: where each is. Or else null.
    char* results;
    long long rankBytes;  // From one rank's rows, labels and results to the next's.
    long long receivedPitch, pitch;
    int ranks, localExperts, maxRows, slots, hidden, format;
    int weighted;  // Or else a row has one slot, and combine applies its weight.

    __device__ unsigned allRows() const { return ranks * maxRows; }
    __device__ bool exists(unsigned row) const { return int(row % maxRows) < rowCounts[row / maxRows]; }

    __device__ const char* received(unsigned row) const { return rows + offsetOf(row, receivedPitch); }
    __device__ char* result(unsigned row) const { return results + offsetOf(row, pitch); }

    __device__ Label label(unsigned row, int slot) const {
        Label label = reinterpret_cast<const Label*>(labels + row / maxRows * rankBytes)[row % maxRows * slots + slot];
        return {label.expert < 0 ? -1 : int(row / maxRows) * localExperts + label.expert, label.weight};
    }

    __device__ long long offsetOf(unsigned row, long long rowPitch) const {
        return arrivals ? arrivals[row] * rowPitch : row / maxRows * rankBytes + row % maxRows * rowPitch;
    }
};
