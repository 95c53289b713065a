package gradus.cuda.ep;

import gradus.core.ep.Placement;
import java.util.Objects;
import java.util.stream.IntStream;

/** Where one rank's tokens go, as the GPU worked it out. It answers as {@link gradus.core.ep.Layout} does. */
public final class GpuLayout {
    private final Placement placement;
    private final int tokens;

    /** For each 32 tokens, a word of bits for each bucket: a rank's experts and then the rank, as in layout.cu. */
    private final int[] marks;

    GpuLayout(Placement placement, int tokens, int[] marks) {
        this.placement = placement;
        this.tokens = tokens;
        this.marks = marks;
    }

    public int tokens() {
        return tokens;
    }

    /** The tokens with at least one expert on this rank. */
    public int tokensForRank(int rank) {
        return words().map(word -> Integer.bitCount(ofRank(word, rank))).sum();
    }

    public int tokensForExpert(int expert) {
        int bucket = Objects.checkIndex(expert, placement.experts()) + placement.rankOf(expert);
        return words().map(word -> Integer.bitCount(of(word, bucket))).sum();
    }

    /** For each node of consecutive ranks, the tokens with at least one expert there. */
    public int[] tokensPerNode(int ranksPerNode) {
        int[] counts = new int[placement.inNodesOf(ranksPerNode).ranks()];
        words().forEach(word -> {
            int[] wanted = new int[counts.length];
            for (int rank = 0; rank < placement.ranks(); rank++) {
                int node = rank / ranksPerNode;
                counts[node] += Integer.bitCount(ofRank(word, rank) & ~wanted[node]);
                wanted[node] |= ofRank(word, rank);
            }
        });
        return counts;
    }

    public boolean isTokenInRank(int token, int rank) {
        return (ofRank(Objects.checkIndex(token, tokens) / Integer.SIZE, rank) >>> token & 1) != 0;
    }

    private IntStream words() {
        return IntStream.range(0, Math.ceilDiv(tokens, Integer.SIZE));
    }

    private int ofRank(int word, int rank) {
        return of(word, (Objects.checkIndex(rank, placement.ranks()) + 1) * (placement.localExperts() + 1) - 1);
    }

    private int of(int word, int bucket) {
        return marks[word * (placement.experts() + placement.ranks()) + bucket];
    }
}
