package gradus.epcomm;

import java.util.BitSet;

/** Where the rows of a low-latency dispatch go: a counting sort of the peers' slots by local expert, then by source. */
final class Packing {
    final int localExperts;

    /** The sources whose tokens were taken. */
    final BitSet heard;

    // By row.
    final int[] sourceRanks;
    final int[] sourceTokens;

    /** The rows by source, from this rank on, and then by token: a token's copies are made while it is in the cache. */
    final int[] copyOrder;

    private final int ranks;
    private final int[] starts;

    /** Source s has the global expert ids from {@code firstId[s]} up to {@code firstId[s + 1]}, row-major. */
    Packing(int rank, EpConfig config, int[] ids, int[] firstId, BitSet heard) {
        this.heard = heard;
        ranks = config.ranks;
        localExperts = config.placement().localExperts();
        int firstExpert = rank * localExperts;

        starts = new int[localExperts * ranks + 1];
        for (int source = 0; source < ranks; source++) {
            for (int slot = firstId[source]; slot < firstId[source + 1]; slot++) {
                if (Integer.compareUnsigned(ids[slot] - firstExpert, localExperts) < 0) {
                    starts[(ids[slot] - firstExpert) * ranks + source + 1]++;
                }
            }
        }
        for (int i = 1; i < starts.length; i++) {
            starts[i] += starts[i - 1];
        }

        int rows = starts[starts.length - 1], placed = 0;
        sourceRanks = new int[rows];
        sourceTokens = new int[rows];
        copyOrder = new int[rows];
        int[] next = starts.clone();
        for (int i = 0; i < ranks; i++) {
            int source = (rank + i) % ranks;
            for (int slot = firstId[source]; slot < firstId[source + 1]; slot++) {
                if (Integer.compareUnsigned(ids[slot] - firstExpert, localExperts) < 0) {
                    int row = next[(ids[slot] - firstExpert) * ranks + source]++;
                    sourceRanks[row] = source;
                    sourceTokens[row] = (slot - firstId[source]) / config.topK();
                    copyOrder[placed++] = row;
                }
            }
        }
    }

    int firstRow(int localExpert, int source) {
        return starts[localExpert * ranks + source];
    }
}
