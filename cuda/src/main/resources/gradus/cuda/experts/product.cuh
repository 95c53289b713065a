// One layer of all the experts' networks, as a grouped matrix product: the rows are listed by expert (list.cu), and
// each tile of the list meets its own expert's weights. DeviceNetwork.java fills this in, by name.
#pragma once
#include "ep/formats.cuh"

// Some consecutive entries of the list, all of one expert.
struct RowTile {
    int expert, first, rows;
};

struct GroupedProduct {
    const RowTile* tiles;
    const int* tileCount;       // Only the device knows it.
    const char* weights;        // Expert after expert, in the form that the kernel wants.
    const char* const* inputs;  // [entry]: a row of `depth` channels.
    char* const* outputs;       // [entry]: a row of `cols` channels.
    int depth, cols;
};

// How to launch a file's first_layer and second_layer. The host reads it from the constant grouped_tiling.
struct GroupedTiling {
    int rows, cols;  // The most rows of a tile, and the fewest columns that a block takes with them.
    int threads;
    int dynamicSharedBytes;  // A kernel that needs any gets one block for each multiprocessor.
};
