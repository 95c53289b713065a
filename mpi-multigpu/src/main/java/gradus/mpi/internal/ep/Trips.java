package gradus.mpi.internal.ep;

import gradus.core.ep.EpOptions.Mode;
import gradus.core.ep.EpShape;
import gradus.core.ep.Layout;
import gradus.core.ep.Placement;
import gradus.core.ep.Routing;
import java.util.Arrays;

/**
 * The copies that are made of some tokens. A <em>destination</em> is a run of experts that shares one copy: a node's, a
 * rank's, or a single expert. A token's trips are numbered in the order in which their results are summed.
 */
public final class Trips {
    private final int[] first;
    private final int[] destinations;
    private final float[] weights;
    private final Parts parts;

    private Trips(int[] first, int[] destinations, float[] weights, int destinationCount) {
        this.first = first;
        this.destinations = destinations;
        this.weights = weights;
        int[] counts = new int[destinationCount];
        for (int trip = 0; trip < count(); trip++) {
            counts[destinations[trip]]++;
        }
        parts = new Parts(counts);
    }

    /** The trips of one mode, among the ranks of a placement. */
    public static Trips of(Mode mode, Routing routing, Placement placement, int rank) {
        return mode == Mode.NORMAL ? toRanks(routing, placement, rank) : toExperts(routing, placement.experts());
    }

    /** One trip to each rank that holds any of a token's experts. That rank applies the weights. */
    private static Trips toRanks(Routing routing, Placement placement, int rank) {
        Layout layout = Layout.of(routing, placement, rank);
        int[] first = new int[layout.tokens() + 1], destinations = new int[layout.trips()];
        Arrays.setAll(first, layout::firstTrip);
        Arrays.setAll(destinations, layout::destination);
        float[] ones = new float[destinations.length];
        Arrays.fill(ones, 1);
        return new Trips(first, destinations, ones, placement.ranks());
    }

    /** One trip for each slot. Its weight stays behind. */
    private static Trips toExperts(Routing routing, int experts) {
        int[] first = new int[routing.tokens() + 1], destinations = routing.experts();
        float[] weights = routing.weights();
        for (int token = 0, trip = 0; token < routing.tokens(); first[++token] = trip) {
            for (int slot = 0; slot < routing.topK(); slot++) {
                if (routing.expert(token, slot) != Routing.NONE) {
                    destinations[trip] = routing.expert(token, slot);
                    weights[trip++] = routing.weight(token, slot);
                }
            }
        }
        return new Trips(first, destinations, weights, experts);
    }

    /** The most trips that a shape's tokens can make from one rank. */
    public static int most(EpShape shape, Mode mode) {
        return shape.maxTokens() * Math.min(shape.topK(), mode == Mode.NORMAL ? shape.ranks() : shape.experts());
    }

    int count() {
        return first[first.length - 1];
    }

    /** A token's trips run from {@code first(token)} up to {@code first(token + 1)}. */
    int first(int token) {
        return first[token];
    }

    int destination(int trip) {
        return destinations[trip];
    }

    /** How many go to each destination. */
    public Parts parts() {
        return parts;
    }

    /** The token in each row, when the trips are sorted by destination. */
    public int[] sortedTokens() {
        int[] rows = sortedRows(), tokens = new int[count()];
        for (int token = 0; token < first.length - 1; token++) {
            for (int trip = first[token]; trip < first[token + 1]; trip++) {
                tokens[rows[trip]] = token;
            }
        }
        return tokens;
    }

    /** Each trip's row in that order. */
    int[] sortedRows() {
        int[] rows = new int[count()], next = new int[parts.counts().length];
        Arrays.setAll(next, parts::start);
        for (int trip = 0; trip < rows.length; trip++) {
            rows[trip] = next[destinations[trip]]++;
        }
        return rows;
    }

    /** Each token's sum, when trip i's result lies in {@code rows[i]}. */
    Terms terms(int[] rows) {
        return new Terms(first, rows, weights);
    }
}
