package gradus.mpi.internal.ep;

import gradus.core.BadInputException;
import gradus.core.Settings;
import gradus.core.Traits;
import gradus.core.ep.EpJob;
import gradus.core.ep.EpOptions;
import gradus.core.ep.EpShape;
import gradus.core.ep.EpVariant;
import gradus.core.ep.LayerMemory;
import gradus.core.ep.layer.EpRank;
import gradus.core.ep.layer.Links;
import gradus.core.ep.layer.Step;
import gradus.platform.Cleanup;
import gradus.ranks.comm.Collectives;
import gradus.ranks.comm.Comm;
import gradus.ranks.launch.RankGroup;
import gradus.ranks.launch.Transport;
import gradus.ranks.launch.UserLaunch;
import java.io.Serializable;
import java.lang.foreign.Arena;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** A variant whose ranks exchange messages. It says what one rank does, and inherits the launch and the byte counts. */
public abstract class MpiVariant implements EpVariant, Serializable {

    /** Runs on each rank. The arena outlives the work. */
    protected abstract EpRank rank(Comm world, EpShape shape, EpOptions options, Settings settings, Arena arena);

    /** What a rank runs on, in a few words; empty for a processor core. It is asked on the rank. */
    protected String device(Comm world, Settings settings) {
        return "";
    }

    /** About how much host memory one rank's work takes. */
    protected double rankBytes(EpShape shape, EpOptions options) {
        return MpiRank.hostBytes(shape, options);
    }

    @Override
    public Optional<String> obstacle(Settings settings) {
        return Transport.of(settings).obstacle();
    }

    /** Under the user's launcher this host may have a single rank. The ranks then check their own hosts. */
    @Override
    public final long memoryBytes(EpShape shape, EpOptions options, Settings settings) {
        int ranks = isLaunched(settings) ? 1 : shape.ranks();
        int jvms = transport(shape, settings).sharesJvm() ? 1 : ranks;
        return (long) (RemoteJob.memoryBytes(shape, ranks, jvms) + ranks * rankBytes(shape, options));
    }

    @Override
    public final boolean canPlace(int ranks, EpOptions options, Settings settings) {
        if (role() != Role.RUNG && options.ranksPerNode().isPresent()) {
            return false;
        } else if (!isLaunched(settings)) {
            return ranks <= Transport.of(settings).maxRanks();
        }
        if (ranks > UserLaunch.ranks().orElseThrow()) {
            return false;
        }
        try (RankGroup<Comm> group = RankGroup.open(Transport.NATIVE, ranks, settings.timeout())) {
            return splitNode(hosts(group), options).isEmpty();
        }
    }

    @Override
    public final Traits traits() {
        return Traits.ofRanks(UserLaunch.ranks().isPresent());
    }

    @Override
    public final int threads(int ranks, Settings settings) {
        return ranks;
    }

    @Override
    public final EpJob prepare(EpShape shape, EpOptions given, Settings settings) {
        EpOptions options = role() == Role.RUNG ? given : given.withOneHop();
        LayerMemory.requireWholeNodes(shape.ranks(), options);
        Transport transport = transport(shape, settings);
        RankGroup<Comm> group = RankGroup.open(transport, shape.ranks(), settings.timeout());
        return Cleanup.onFailure(group::close, () -> new Job(this, group, transport, shape, options, settings));
    }

    /** Unless a transport is named, a rung's ranks are threads if they are too many for the best one. */
    private Transport transport(EpShape shape, Settings settings) {
        return Transport.of(settings, role() == Role.RUNG ? shape.ranks() : 1);
    }

    private static boolean isLaunched(Settings settings) {
        return UserLaunch.ranks().isPresent() && Transport.of(settings) == Transport.NATIVE;
    }

    /** For each rank, the lowest rank on its host. */
    private static List<Integer> hosts(RankGroup<Comm> group) {
        return group.call("locate", Comm::firstOnHost);
    }

    /** Why ranks on these hosts cannot form the nodes that the options ask for, and the cure; empty if they can. */
    private static Optional<String> splitNode(List<Integer> hosts, EpOptions options) {
        int perNode = options.ranksPerNode().orElse(1);
        return IntStream.range(0, hosts.size())
                .filter(rank -> !hosts.get(rank).equals(hosts.get(rank - rank % perNode)))
                .mapToObj(rank -> "Ranks " + (rank - rank % perNode) + " and " + rank + " are on different hosts, so"
                        + " they cannot share the memory of a node of " + perNode + ". Give --ranks-per-node a number"
                        + " that divides each host's ranks, and have the launcher fill one host after another.")
                .findFirst();
    }

    private RemoteJob.RankFactory factory(EpShape shape, Settings settings) {
        return (world, options, arena) -> {
            if (world.localRank() == 0) {
                String what = "This layer on the " + world.localSize() + " ranks of its host";
                LayerMemory.requireMemory(what, world.localSize() * rankBytes(shape, options));
            }
            Collectives.barrier(world); // Nobody allocates before every host has been found large enough.
            return rank(world, shape, options, settings, arena);
        };
    }

    private static final class Job extends RemoteJob implements Links.Counter {
        private final Transport transport;
        private final int hosts;
        private final String devices;

        Job(
                MpiVariant variant,
                RankGroup<Comm> group,
                Transport transport,
                EpShape shape,
                EpOptions options,
                Settings settings) {
            List<Integer> hostOfRank = hosts(group);
            splitNode(hostOfRank, options).ifPresent(obstacle -> {
                throw new BadInputException(obstacle);
            });
            devices = group.call("locate", world -> variant.device(world, settings)).stream()
                    .filter(device -> !device.isEmpty())
                    .distinct()
                    .map(", "::concat)
                    .collect(Collectors.joining());
            hosts = Set.copyOf(hostOfRank).size();
            this.transport = transport;
            super(group, shape, options, variant.factory(shape, settings));
        }

        @Override
        public Links links() {
            return after(Step.COMBINE, "links", this::count);
        }

        private Links count() {
            Links.Bytes own = Links.Bytes.sum(ranks.call("count", rank -> rank.countBytes(rank.work)));
            if (options.ranksPerNode().isEmpty()) {
                return new Links(transport.toString(), hosts, null, own, own);
            }
            Links.Bytes flat = Links.Bytes.sum(ranks.call("count", RemoteRank::countFlatBytes));
            return new Links(transport.toString(), hosts, options.nodeSize(), own, flat);
        }

        @Override
        public Optional<String> detail() {
            String caveat =
                    shape.ranks() > hosts ? " Ranks that share a host prove correctness, not interconnect speed." : "";
            return Optional.of("over " + ranks.description() + " on " + hosts + (hosts == 1 ? " host" : " hosts")
                    + devices + "." + caveat);
        }
    }
}
