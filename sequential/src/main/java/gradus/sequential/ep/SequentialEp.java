package gradus.sequential.ep;

import gradus.core.Rung;
import gradus.core.Settings;
import gradus.core.Tier;
import gradus.core.ep.EpJob;
import gradus.core.ep.EpOptions;
import gradus.core.ep.EpOptions.Mode;
import gradus.core.ep.EpShape;
import gradus.core.ep.EpVariant;
import gradus.core.ep.Routing;
import gradus.core.ep.RowKernels;
import gradus.core.ep.layer.Experts;
import gradus.core.ep.layer.HostRank;
import gradus.core.ep.layer.LocalJob;
import gradus.core.ep.layer.ResultSum;
import gradus.sequential.Reordered;

/**
 * The definition of dispatch and combine. The ranks take turns on one thread, and every other rung must give these
 * bits.
 *
 * <p>In dispatch a rank looks through everybody's tokens, by source rank and then by token, and copies those that it
 * wants into its inbox. In combine a rank goes through its own tokens in the same order, so it only has to count to
 * find their results.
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
    public EpJob prepare(EpShape shape, EpOptions options, Settings settings) {
        return new Job(shape, options);
    }

    private static final class Job extends LocalJob<Job.Rank> {
        private final boolean normal = options.mode() == Mode.NORMAL;
        private final RowKernels kernels = new RowKernels();
        private final Experts experts = new Experts(shape, options, kernels, new Reordered(), arena);
        private final ResultSum sum = new ResultSum(shape, options, kernels, arena);

        Job(EpShape shape, EpOptions options) {
            super(shape, options);
            createRanks(Rank::new);
        }

        private final class Rank extends HostRank {
            /** For each rank, or in low-latency mode each expert: the row that holds this rank's next token for it. */
            private final int[] nextRow = new int[normal ? shape.ranks() : shape.experts()];

            Rank(int rank) {
                super(rank, shape, options, experts, arena);
            }

            @Override
            public void dispatch() {
                arrived(normal ? dispatchNormal() : dispatchLowLatency());
            }

            @Override
            public void combine() {
                if (normal) {
                    combineNormal();
                } else {
                    combineLowLatency();
                }
            }

            /** A token comes once to a rank that holds any of its experts, with a label that says which. */
            private int[] dispatchNormal() {
                int row = 0;
                for (Rank source : ranks) {
                    source.nextRow[rank] = row;
                    for (int token = 0; token < source.x.count(); token++) {
                        if (wants(source.routing, token)) {
                            kernels.cast(source.x, token, inbox, row);
                            labels.set(row++, source.routing, token);
                        }
                    }
                }
                return new int[] {row};
            }

            /** Each of those ranks has one result for the token: the weighted sum of its own experts' outputs. */
            private void combineNormal() {
                for (int token = 0; token < x.count(); token++) {
                    for (Rank peer : ranks) {
                        if (peer.wants(routing, token)) {
                            sum.add(peer.results, nextRow[peer.rank]++, 1);
                        }
                    }
                    sum.writeTo(out, token);
                }
            }

            private boolean wants(Routing choices, int token) {
                return choices.namesAny(token, placement.globalId(rank, 0), placement.localExperts());
            }

            /** A token comes once for each of its experts, and the inbox is grouped by expert. */
            private int[] dispatchLowLatency() {
                int[] counts = new int[placement.localExperts()];
                for (int local = 0, row = 0; local < counts.length; local++) {
                    int expert = placement.globalId(rank, local);
                    for (Rank source : ranks) {
                        source.nextRow[expert] = row;
                        for (int token = 0; token < source.x.count(); token++) {
                            if (source.routing.namesAny(token, expert, 1)) {
                                kernels.cast(source.x, token, inbox, row++);
                                counts[local]++;
                            }
                        }
                    }
                }
                return counts;
            }

            /** Each expert has one result for the token, and the weights are applied here. */
            private void combineLowLatency() {
                for (int token = 0; token < x.count(); token++) {
                    for (int slot = 0; slot < routing.topK(); slot++) {
                        int expert = routing.expert(token, slot);
                        if (expert != Routing.NONE) {
                            Rank peer = ranks.get(placement.rankOf(expert));
                            sum.add(peer.results, nextRow[expert]++, routing.weight(token, slot));
                        }
                    }
                    sum.writeTo(out, token);
                }
            }
        }
    }

    @Override
    public long memoryBytes(EpShape shape, EpOptions options, Settings settings) {
        return HostRank.memoryBytes(shape, options, 1);
    }
}
