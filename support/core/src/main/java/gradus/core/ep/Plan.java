package gradus.core.ep;

import gradus.core.ep.EpOptions.Mode;
import java.util.Arrays;

/**
 * Where one rank's tokens go, known before any row moves. Immutable.
 *
 * <p>A <em>trip</em> is one copy of a token for one <em>destination</em>: a rank in normal mode, and an expert in
 * low-latency mode. Dispatch writes the token into the trip's row, and combine reads the result from that row. Trips
 * are numbered by token, and a token's trips stand in the order in which their results are summed.
 *
 * <p>A new plan numbers its rows by destination and then by token, as they would lie in one send buffer. {@link
 * #startingAt} moves them to where the receivers want them.
 */
public final class Plan {
    private final int[] firstTrips;

    // By trip. A position counts the earlier trips to the same destination.
    private final int[] destinations;
    private final int[] positions;
    private final float[] weights;

    // By destination.
    private final int[] ranks;
    private final int[] counts;
    private final int[] firstRows;

    private Plan(int rankCount, int destinationsPerRank, int[] firstTrips, int[] destinations, float[] weights) {
        this.firstTrips = firstTrips;
        this.destinations = destinations;
        this.weights = weights;
        ranks = new int[rankCount * destinationsPerRank]; // A division for each trip would show beside a short row.
        Arrays.setAll(ranks, destination -> destination / destinationsPerRank);
        counts = new int[ranks.length];
        positions = new int[trips()];
        for (int trip = 0; trip < positions.length; trip++) {
            positions[trip] = counts[destinations[trip]]++;
        }
        firstRows = new int[counts.length];
        for (int destination = 1; destination < counts.length; destination++) {
            firstRows[destination] = firstRows[destination - 1] + counts[destination - 1];
        }
    }

    private Plan(Plan plan, int[] firstRows) {
        firstTrips = plan.firstTrips;
        destinations = plan.destinations;
        positions = plan.positions;
        weights = plan.weights;
        ranks = plan.ranks;
        counts = plan.counts;
        this.firstRows = firstRows;
    }

    /** The routing must be valid for the placement: see {@link Routing#validate}. */
    public static Plan of(Mode mode, Routing routing, Placement placement) {
        return mode == Mode.NORMAL ? toRanks(routing, placement) : toExperts(routing, placement);
    }

    /** A trip to each rank that holds any of a token's experts, ranks ascending. That rank applies the weights. */
    public static Plan toRanks(Routing routing, Placement placement) {
        int[] firstTrips = new int[routing.tokens() + 1];
        int[] destinations = new int[routing.tokens() * Math.min(routing.topK(), placement.ranks())];
        // A bit for each rank both removes repeats and sorts, with no branch that depends on the routing.
        long[] wanted = new long[Math.ceilDiv(placement.ranks(), Long.SIZE)];
        int tokens = routing.tokens(), topK = routing.topK(), localExperts = placement.localExperts();
        for (int token = 0, trip = 0; token < tokens; firstTrips[++token] = trip) {
            for (int slot = token * topK; slot < (token + 1) * topK; slot++) {
                if (routing.experts[slot] != Routing.NONE) {
                    int rank = routing.experts[slot] / localExperts;
                    wanted[rank / Long.SIZE] |= 1L << rank;
                }
            }
            for (int word = 0; word < wanted.length; word++) {
                for (; wanted[word] != 0; wanted[word] &= wanted[word] - 1) {
                    destinations[trip++] = word * Long.SIZE + Long.numberOfTrailingZeros(wanted[word]);
                }
            }
        }
        float[] ones = new float[destinations.length];
        Arrays.fill(ones, 1);
        return new Plan(placement.ranks(), 1, firstTrips, destinations, ones);
    }

    /** A trip for each slot that names an expert, slots ascending. The slot's weight stays with the plan. */
    public static Plan toExperts(Routing routing, Placement placement) {
        int[] firstTrips = new int[routing.tokens() + 1], destinations = routing.experts();
        float[] weights = routing.weights();
        for (int token = 0, trip = 0; token < firstTrips.length - 1; firstTrips[++token] = trip) {
            for (int slot = token * routing.topK(); slot < (token + 1) * routing.topK(); slot++) {
                if (destinations[slot] != Routing.NONE) {
                    destinations[trip] = destinations[slot];
                    weights[trip++] = weights[slot];
                }
            }
        }
        return new Plan(placement.ranks(), placement.localExperts(), firstTrips, destinations, weights);
    }

    /** The same trips, with each destination's rows beginning at {@code firstRows[destination]}. */
    public Plan startingAt(int[] firstRows) {
        return new Plan(this, firstRows.clone());
    }

    public int tokens() {
        return firstTrips.length - 1;
    }

    public int trips() {
        return firstTrips[tokens()];
    }

    /** A token's trips run from {@code firstTrip(token)} up to {@code firstTrip(token + 1)}. */
    public int firstTrip(int token) {
        return firstTrips[token];
    }

    public int destination(int trip) {
        return destinations[trip];
    }

    public int rank(int trip) {
        return ranks[destinations[trip]];
    }

    public int row(int trip) {
        return firstRows[destinations[trip]] + positions[trip];
    }

    /** What combine multiplies the trip's result by. */
    public float weight(int trip) {
        return weights[trip];
    }

    public int tripsTo(int destination) {
        return counts[destination];
    }

    /** The trips to each destination. */
    public int[] counts() {
        return counts.clone();
    }

    /** The row of each trip. */
    public int[] rows() {
        int[] rows = new int[trips()];
        Arrays.setAll(rows, this::row);
        return rows;
    }

    /** The weight of each trip. */
    public float[] weights() {
        return Arrays.copyOf(weights, trips());
    }

    /** The token in each of the first {@code rows} rows, or -1. All the trips must end among those rows. */
    public int[] tokensByRow(int rows) {
        int[] tokens = new int[rows];
        Arrays.fill(tokens, -1);
        for (int token = 0; token < tokens(); token++) {
            for (int trip = firstTrips[token]; trip < firstTrips[token + 1]; trip++) {
                tokens[row(trip)] = token;
            }
        }
        return tokens;
    }
}
