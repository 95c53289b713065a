package gradus.sequential.ep;

import gradus.core.Rung;
import gradus.core.Settings;
import gradus.core.Tier;
import gradus.core.ep.EpJob;
import gradus.core.ep.EpOptions;
import gradus.core.ep.EpShape;
import gradus.core.ep.EpVariant;
import gradus.core.ep.Routing;
import gradus.core.ep.RowKernels;
import gradus.core.ep.Rows;
import gradus.core.ep.layer.HostLayer;
import gradus.core.ep.layer.ResultSum;
import gradus.sequential.Reordered;

/**
 * The definition of dispatch and combine, on one thread. Every other rung must give these bits.
 *
 * <p>A <em>destination</em> is a run of experts that shares one copy of a token: a whole rank's in normal mode, and a
 * single expert in low-latency mode. Each destination gets the tokens that name it, by source rank and then token.
 * Combine meets the tokens in that same order, so a cursor for each destination finds their results.
 *
 * <p>Next bottleneck: the arithmetic. Casts and sums take one channel at a time, and a token is read and cast again for
 * each destination.
 *
 * <p>{@code ./gradus ep --variant sequential --expert scale}
 */
public final class SequentialEp implements EpVariant {

    @Override
    public Rung rung() {
        return new Rung("sequential", Tier.SEQUENTIAL, 10, "the definition: one channel at a time");
    }

    @Override
    public long memoryBytes(EpShape shape, EpOptions options, Settings settings) {
        return HostLayer.memoryBytes(shape, options, 1);
    }

    @Override
    public EpJob prepare(EpShape shape, EpOptions options, Settings settings) {
        return new Job(shape, options);
    }

    private static final class Job extends HostLayer {
        private final int expertsPerDestination = lowLatency ? 1 : placement.localExperts();
        private final int[] firstRow = new int[placement.experts() / expertsPerDestination];
        private final ResultSum sum = newSum();

        Job(EpShape shape, EpOptions options) {
            super(shape, options, new RowKernels(), new Reordered());
        }

        @Override
        protected void scatter() {
            int[] rowsOn = new int[placement.ranks()];
            for (int destination = 0; destination < firstRow.length; destination++) {
                int rank = placement.rankOf(destination * expertsPerDestination);
                firstRow[destination] = rowsOn[rank];
                for (int source = 0; source < placement.ranks(); source++) {
                    Routing routing = batch().routings().get(source);
                    for (int token = 0; token < routing.tokens(); token++) {
                        if (names(routing, token, destination)) {
                            int row = rowsOn[rank]++;
                            kernels.cast(
                                    batch().tokens().get(source),
                                    token,
                                    inbox(rank).rows(),
                                    row);
                            if (lowLatency) {
                                inbox(rank).label(row, destination);
                            } else {
                                inbox(rank).label(row, routing, token);
                            }
                        }
                    }
                }
                inbox(rank).setCount(rowsOn[rank]);
            }
        }

        @Override
        protected void gather() {
            int[] nextRow = firstRow.clone();
            for (int source = 0; source < placement.ranks(); source++) {
                Routing routing = batch().routings().get(source);
                for (int token = 0; token < routing.tokens(); token++) {
                    if (lowLatency) {
                        for (int slot = 0; slot < routing.topK(); slot++) {
                            int expert = routing.expert(token, slot);
                            if (expert != Routing.NONE) {
                                Rows results = inbox(placement.rankOf(expert)).results();
                                sum.add(results, nextRow[expert]++, routing.weight(token, slot));
                            }
                        }
                    } else {
                        for (int rank = 0; rank < placement.ranks(); rank++) {
                            if (names(routing, token, rank)) {
                                sum.add(inbox(rank).results(), nextRow[rank]++, 1); // The rank applied the weights.
                            }
                        }
                    }
                    sum.writeTo(out(source), token);
                }
            }
        }

        private boolean names(Routing routing, int token, int destination) {
            for (int slot = 0; slot < routing.topK(); slot++) {
                int expert = routing.expert(token, slot);
                if (expert != Routing.NONE && expert / expertsPerDestination == destination) {
                    return true;
                }
            }
            return false;
        }
    }
}
