package gradus.cuda.splitk;

import gradus.core.Words;
import gradus.core.matmul.Shape;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;

/**
 * A tile, and a division of k into parts. The plan for a shape is the one with the fewest estimated cycles. It depends
 * on nothing but the shape and the number of multiprocessors, so the same input gives the same bits.
 *
 * @param steps the tile's steps along k in each part but the last
 */
record SplitKPlan(Shape shape, int multiprocessors, SplitKTile tile, int steps) {
    /** More blocks than this on each multiprocessor only add partial sums. */
    private static final int MOST_BLOCKS_EACH = 8;

    // For one multiprocessor of an H100 or H200.
    private static final double BYTES_PER_CYCLE = 14;
    private static final double PARTIAL_BYTES_PER_CYCLE = 6.4;
    private static final double STEP_WAIT_CYCLES = 330;
    private static final double FIRST_WAIT_CYCLES = 1000;
    private static final double SECOND_KERNEL_CYCLES = 5900;

    static SplitKPlan fastest(Shape shape, int multiprocessors) {
        List<SplitKPlan> plans = new ArrayList<>();
        for (SplitKTile tile : SplitKTile.values()) {
            int allSteps = Math.ceilDiv(shape.k(), tile.depth);
            // Try k whole, and then in as many parts as give every multiprocessor one block, or two, and so on.
            for (int blocksEach = 0; blocksEach <= MOST_BLOCKS_EACH && tile.suits(shape); blocksEach++) {
                int parts = Math.clamp((long) blocksEach * multiprocessors / tile.count(shape), 1, allSteps);
                int steps = Math.min(Math.ceilDiv(allSteps, parts), tile.mostSteps());
                plans.add(new SplitKPlan(shape, multiprocessors, tile, steps));
            }
        }
        return Collections.min(plans, Comparator.comparingDouble(SplitKPlan::cycles));
    }

    int partDepth() {
        return (int) Math.min(shape.k(), (long) steps * tile.depth);
    }

    int parts() {
        return Math.ceilDiv(shape.k(), partDepth());
    }

    long partialBytes() {
        return parts() == 1 ? 0 : (long) parts() * shape.m() * shape.n() * Float.BYTES;
    }

    /** The time of the busiest multiprocessor. */
    double cycles() {
        double blocks = Math.ceilDiv(tile.count(shape) * parts(), multiprocessors);
        double issue = blocks * (steps * tile.stepCycles(shape) + tile.finishCycles());
        // Blocks that share a multiprocessor wait at the same time.
        double waiting = Math.ceil(blocks / tile.residentBlocks) * (FIRST_WAIT_CYCLES + steps * STEP_WAIT_CYCLES);
        double memory = (shape.bytes() + partialBytes()) / BYTES_PER_CYCLE / multiprocessors;
        double adding =
                parts() == 1 ? 0 : SECOND_KERNEL_CYCLES + partialBytes() / PARTIAL_BYTES_PER_CYCLE / multiprocessors;
        // Arithmetic and memory overlap, but not perfectly when they take about as long.
        return StrictMath.pow(StrictMath.pow(issue + waiting, 4) + StrictMath.pow(memory, 4), 0.25) + adding;
    }

    @Override
    public String toString() {
        return "tiles of " + tile.rows + "x" + tile.cols + ", k in " + Words.count(parts(), "part");
    }
}
