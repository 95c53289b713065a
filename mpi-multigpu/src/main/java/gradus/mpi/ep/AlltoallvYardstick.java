package gradus.mpi.ep;

import gradus.core.RunFailedException;
import gradus.core.Rung;
import gradus.core.Settings;
import gradus.core.Tier;
import gradus.core.VectorModule;
import gradus.core.ep.Arrivals;
import gradus.core.ep.EpOptions;
import gradus.core.ep.EpOptions.Mode;
import gradus.core.ep.EpShape;
import gradus.core.ep.LayerMemory;
import gradus.core.ep.Placement;
import gradus.core.ep.Plan;
import gradus.core.ep.Routing;
import gradus.core.ep.RowFormat;
import gradus.core.ep.RowKernels;
import gradus.core.ep.Rows;
import gradus.core.ep.layer.EpRank;
import gradus.mpi.internal.ep.MpiVariant;
import gradus.ranks.comm.Alltoallv;
import gradus.ranks.comm.Collectives;
import gradus.ranks.comm.Comm;
import gradus.ranks.comm.Parts;
import gradus.ranks.launch.Transport;
import gradus.simd.ep.VectorRowKernels;
import java.lang.foreign.Arena;
import java.lang.foreign.ValueLayout;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.zip.CRC32C;

/**
 * The speed of MPI: each step is one bare {@code MPI_Alltoallv} of the rows that the flat path sends in it. The layout,
 * the counts, the cast and the packing are done beforehand, and nothing is summed.
 *
 * <p>{@code ./gradus bench ep --variants mpi,alltoallv --hidden 7168}
 */
public final class AlltoallvYardstick extends MpiVariant {

    @Override
    public Rung rung() {
        return new Rung("alltoallv", Tier.MPI, 0, "MPI's own all-to-all, of rows already packed");
    }

    @Override
    public Role role() {
        return Role.YARDSTICK;
    }

    @Override
    public Optional<String> obstacle(Settings settings) {
        return VectorModule.obstacle()
                .or(Transport.NATIVE::obstacle)
                .or(() -> Optional.of("it calls the MPI library. Use --transport native"
                                + (Transport.NATIVE.opensPorts() ? ", which opens ports to the network here." : "."))
                        .filter(_ -> Transport.of(settings) != Transport.NATIVE));
    }

    @Override
    protected double rankBytes(EpShape shape, EpOptions options) {
        return LayerMemory.rowBytes(2L * shape.maxTrips(options.mode()) + 2L * shape.maxRows(), shape.hidden());
    }

    @Override
    protected EpRank rank(Comm world, EpShape shape, EpOptions options, Settings settings, Arena arena) {
        return new Rank(world, shape, options, arena);
    }

    /** The rows of one step, and the call that moves them. */
    private record Move(Rows from, Parts out, Rows into, Parts in, Alltoallv call) {
        Move(Comm world, Rows from, Parts out, Rows into, Parts in) {
            this(from, out, into, in, new Alltoallv(world, from, out, into, in));
        }

        /** Then wipes what arrived, so that later rounds must bring it again. */
        void check(Comm world) {
            if (!Arrays.equals(Collectives.allToAll(world, checksums(from, out)), checksums(into, in))) {
                throw new RunFailedException("MPI_Alltoallv delivered other rows than were sent.");
            }
            into.memory().fill((byte) 0);
        }

        private static int[] checksums(Rows rows, Parts parts) {
            int[] sums = new int[parts.counts().length];
            for (int peer = 0; peer < sums.length; peer++) {
                CRC32C sum = new CRC32C();
                for (int row = 0; row < parts.count(peer); row++) {
                    sum.update(parts.of(rows, peer).slice(row, 1).memory().toArray(ValueLayout.JAVA_BYTE));
                }
                sums[peer] = (int) sum.getValue();
            }
            return sums;
        }
    }

    private static final class Rank extends EpRank {
        private final Comm world;
        private final Placement placement;
        private final Mode mode;
        private final Rows packed;
        private final Rows inbox;
        private final Rows results;
        private final Rows returned;

        /** Dispatch's, then combine's. */
        private List<Move> moves = List.of();

        Rank(Comm world, EpShape shape, EpOptions options, Arena arena) {
            this.world = world;
            placement = shape.placement();
            mode = options.mode();
            packed = Rows.allocate(arena, shape.maxTrips(mode), shape.hidden(), options.format());
            inbox = Rows.allocate(arena, shape.maxRows(), shape.hidden(), options.format());
            results = Rows.allocate(arena, inbox.count(), shape.hidden(), RowFormat.BF16);
            returned = Rows.allocate(arena, packed.count(), shape.hidden(), RowFormat.BF16);
            results.memory().fill((byte) (1 | world.rank()));
        }

        @Override
        public void load(Rows x, Routing routing, Rows sums) {
            close();
            Plan plan = Plan.of(mode, routing, placement);
            Parts out = Parts.counting(plan.counts(), world.size());
            Parts in = Parts.counting(Collectives.allToAll(world, out.counts()), world.size());
            int[] tokens = plan.tokensByRow(plan.trips());
            RowKernels kernels = new VectorRowKernels();
            for (int row = 0; row < tokens.length; row++) {
                kernels.cast(x, tokens[row], packed, row);
            }
            moves = List.of(new Move(world, packed, out, inbox, in), new Move(world, results, in, returned, out));
        }

        @Override
        public void dispatch() {
            moves.getFirst().call.run();
        }

        @Override
        public void runExperts() {}

        @Override
        public void combine() {
            moves.getLast().call.run();
        }

        @Override
        public Arrivals arrivals() {
            throw new UnsupportedOperationException("a yardstick computes no layer");
        }

        @Override
        public void fetch() {
            moves.forEach(move -> move.check(world));
        }

        @Override
        public void close() {
            moves.forEach(move -> move.call.close());
            moves = List.of();
        }
    }
}
