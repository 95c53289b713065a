package gradus.core.ep;

import static java.util.Comparator.comparingDouble;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.stream.IntStream;

/**
 * Evens out the ranks' load in three greedy steps: replicate the hottest experts, pack the heaviest first, and swap.
 * The first two are the method of DeepSeek's EPLB. The best packing is NP-hard, but with a few experts on each rank
 * these steps come within a few percent of the mean.
 */
final class LoadBalancer {
    /** The most pairs of experts that the swaps look at, so that a huge layer takes a fraction of a second. */
    private static final long MOST_COMPARISONS = 1 << 25;

    private final long[] tokens;

    /** By logical expert. */
    private final int[] replicas;

    // By rank: its logical experts, and their tokens.
    private final List<List<Integer>> held = new ArrayList<>();
    private final double[] load;

    private LoadBalancer(long[] tokens, int ranks) {
        this.tokens = tokens;
        replicas = new int[tokens.length];
        Arrays.fill(replicas, 1);
        load = new double[ranks];
        IntStream.range(0, ranks).forEach(_ -> held.add(new ArrayList<>()));
    }

    /** The logical expert in each place, rank by rank. */
    static int[] place(long[] tokensPerExpert, int ranks, int spare) {
        LoadBalancer balancer = new LoadBalancer(tokensPerExpert, ranks);
        int places = tokensPerExpert.length + spare;
        balancer.replicate(spare);
        balancer.pack(places / ranks);
        long swaps = MOST_COMPARISONS / places / (places / ranks);
        while (swaps > 0 && balancer.relieveBusiestRank()) {
            swaps--;
        }
        return balancer.held.stream()
                .flatMap(experts -> experts.stream().sorted())
                .mapToInt(Integer::intValue)
                .toArray();
    }

    /** The tokens for each replica of an expert. */
    private double share(int expert) {
        return (double) tokens[expert] / replicas[expert];
    }

    /** Each spare place goes to the expert whose replicas have the most tokens, until it has one on every rank. */
    private void replicate(int spare) {
        Queue<Integer> hottest = new PriorityQueue<>(comparingDouble(expert -> -share(expert)));
        IntStream.range(0, tokens.length).forEach(hottest::add);
        for (int added = 0; added < spare; added++) {
            int expert = hottest.remove();
            if (++replicas[expert] < load.length) {
                hottest.add(expert);
            }
        }
    }

    /** The heaviest expert goes first, and its replicas go to the least loaded ranks that have room. */
    private void pack(int perRank) {
        Queue<Integer> lightest = new PriorityQueue<>(comparingDouble(rank -> load[rank]));
        IntStream.range(0, load.length).forEach(lightest::add);
        IntStream.range(0, tokens.length)
                .boxed()
                .sorted(comparingDouble(expert -> -share(expert)))
                .forEach(expert -> {
                    // A rank waits until the others have had their turn, because two replicas on one rank would gain
                    // nothing.
                    for (int left = replicas[expert]; left > 0; ) {
                        List<Integer> served = new ArrayList<>();
                        for (; left > 0 && !lightest.isEmpty(); left--) {
                            served.add(lightest.remove());
                            held.get(served.getLast()).add(expert);
                            load[served.getLast()] += share(expert);
                        }
                        served.stream()
                                .filter(rank -> held.get(rank).size() < perRank)
                                .forEach(lightest::add);
                    }
                });
    }

    /** Makes the swap of two experts that most lowers the higher load of their two ranks. False if there is none. */
    private boolean relieveBusiestRank() {
        int busiest = IntStream.range(0, load.length)
                .boxed()
                .max(comparingDouble(rank -> load[rank]))
                .orElseThrow();
        List<Integer> mine = held.get(busiest);
        double lowest = load[busiest] * (1 - 1e-9); // A gain that is only rounding does not count.
        int[] best = null;
        for (int rank = 0; rank < load.length; rank++) {
            List<Integer> theirs = held.get(rank);
            for (int i = 0; i < mine.size(); i++) {
                for (int j = 0; j < theirs.size(); j++) {
                    double moved = share(mine.get(i)) - share(theirs.get(j));
                    double higher = Math.max(load[busiest] - moved, load[rank] + moved);
                    if (higher < lowest && !theirs.contains(mine.get(i)) && !mine.contains(theirs.get(j))) {
                        lowest = higher;
                        best = new int[] {rank, i, j};
                    }
                }
            }
        }
        if (best != null) {
            int given = mine.get(best[1]), taken = held.get(best[0]).set(best[2], given);
            mine.set(best[1], taken);
            load[busiest] -= share(given) - share(taken);
            load[best[0]] += share(given) - share(taken);
        }
        return best != null;
    }
}
