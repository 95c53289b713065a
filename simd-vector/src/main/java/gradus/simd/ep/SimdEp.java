package gradus.simd.ep;

import gradus.core.Rung;
import gradus.core.Settings;
import gradus.core.Tier;
import gradus.core.ep.EpJob;
import gradus.core.ep.EpOptions;
import gradus.core.ep.EpOptions.Mode;
import gradus.core.ep.EpShape;
import gradus.core.ep.EpVariant;
import gradus.core.ep.Plan;
import gradus.core.ep.RowKernels;
import gradus.core.ep.Rows;
import gradus.core.ep.layer.Experts;
import gradus.core.ep.layer.HostRank;
import gradus.core.ep.layer.LocalJob;
import gradus.core.ep.layer.ResultSum;
import gradus.core.ep.layer.Step;
import gradus.simd.SimdPacked;
import gradus.simd.UsesVectorApi;

/**
 * Plans first, and then touches each token once, a vector at a time. Every rank counts its tokens for each destination,
 * and a prefix sum turns the counts into rows. With that {@link Plan} the loops can run over tokens, and no token
 * depends on another. {@link VectorRowKernels} has the casts and the sums.
 *
 * <p>Removes: the arithmetic. A token is read and cast once, and a sum reads all its results in one pass, in registers.
 *
 * <p>Next bottleneck: the memory traffic that one core can keep in flight.
 *
 * <p>{@code ./gradus bench ep --variants sequential,simd --dtype fp8}
 */
public final class SimdEp implements EpVariant, UsesVectorApi {

    @Override
    public Rung rung() {
        return new Rung("simd", Tier.VECTOR, 10, "touch each token once, a vector at a time");
    }

    @Override
    public EpJob prepare(EpShape shape, EpOptions options, Settings settings) {
        return new Job(shape, options);
    }

    /** Public, because {@code forkjoin} runs the same steps as tasks. */
    public static class Job extends LocalJob<Job.Rank> {
        private final boolean normal = options.mode() == Mode.NORMAL;
        private final int destinationsPerRank = normal ? 1 : shape.placement().localExperts();
        private final RowKernels kernels = new VectorRowKernels();
        private final Experts experts = new Experts(shape, options, kernels, new SimdPacked(), arena);
        private final ResultSum sum = newSum();

        @SuppressWarnings("this-escape") // A new rank reads only the fields above.
        public Job(EpShape shape, EpOptions options) {
            super(shape, options);
            createRanks(Rank::new);
            RowWarmUp.before(shape, options);
        }

        @Override
        protected void run(Step step) {
            if (step == Step.DISPATCH) {
                ranks.forEach(Rank::count);
                assignRows();
                ranks.forEach(Rank::sendLabels);
                ranks.forEach(Rank::readLabels);
                ranks.forEach(Rank::dispatch);
            } else {
                ranks.forEach(step::takeOn);
            }
        }

        /** The prefix sum: in each inbox, a source's rows for a destination begin where the rows before them end. */
        protected final void assignRows() {
            int[][] firstRows = new int[ranks.size()][ranks.size() * destinationsPerRank];
            for (int receiver = 0, destination = 0; receiver < ranks.size(); receiver++) {
                for (int local = 0, row = 0; local < destinationsPerRank; local++, destination++) {
                    for (int source = 0; source < ranks.size(); source++) {
                        firstRows[source][destination] = row;
                        row += ranks.get(source).plan.tripsTo(destination);
                    }
                    ranks.get(receiver).incoming[local] = row - firstRows[0][destination];
                }
            }
            for (int source = 0; source < ranks.size(); source++) {
                ranks.get(source).plan = ranks.get(source).plan.startingAt(firstRows[source]);
            }
        }

        /** For one thread at a time. */
        protected final ResultSum newSum() {
            return new ResultSum(shape, options, kernels, arena);
        }

        /** One rank. Threads may send or sum different runs of its tokens at once. */
        @SuppressWarnings("NullAway.Init") // Dispatch makes the plan before anything reads it.
        public final class Rank extends HostRank {
            /** The rows that arrive for each of this rank's destinations. */
            private final int[] incoming = new int[destinationsPerRank];

            private Plan plan;

            Rank(int rank) {
                super(rank, shape, options, experts, arena);
            }

            public void count() {
                plan = Plan.of(options.mode(), routing, placement);
            }

            /** Ahead of the rows, which would push the labels out of the cache before they are read. */
            public void sendLabels() {
                for (int token = 0; normal && token < tokens(); token++) {
                    for (int trip = plan.firstTrip(token); trip < plan.firstTrip(token + 1); trip++) {
                        ranks.get(plan.rank(trip)).labels.set(plan.row(trip), routing, token);
                    }
                }
            }

            /** Once every rank has sent its labels. */
            public void readLabels() {
                arrived(incoming);
            }

            /**
             * Casts each token into its first row, and copies it from there, while it is in the cache, to the others.
             */
            public void send(int firstToken, int endToken) {
                for (int token = firstToken; token < endToken; token++) {
                    Rows from = x;
                    int fromRow = token;
                    for (int trip = plan.firstTrip(token); trip < plan.firstTrip(token + 1); trip++) {
                        Rows to = ranks.get(plan.rank(trip)).inbox;
                        kernels.cast(from, fromRow, to, plan.row(trip));
                        if (from.format() != options.format()) {
                            from = to;
                            fromRow = plan.row(trip);
                        }
                    }
                }
            }

            /** Sums each token's results in one pass, from where the experts left them. */
            public void sum(int firstToken, int endToken, ResultSum sum) {
                for (int token = firstToken; token < endToken; token++) {
                    for (int trip = plan.firstTrip(token); trip < plan.firstTrip(token + 1); trip++) {
                        sum.add(ranks.get(plan.rank(trip)).results, plan.row(trip), plan.weight(trip));
                    }
                    sum.writeTo(out, token);
                }
            }

            public int tokens() {
                return x.count();
            }

            @Override
            public void dispatch() {
                send(0, tokens());
            }

            @Override
            public void combine() {
                sum(0, tokens(), sum);
            }
        }
    }

    @Override
    public long memoryBytes(EpShape shape, EpOptions options, Settings settings) {
        return HostRank.memoryBytes(shape, options, 1);
    }
}
