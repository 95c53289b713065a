package gradus.mpi.grid;

import gradus.core.Settings;
import gradus.core.VectorModule;
import gradus.core.matmul.DistributedJob;
import gradus.core.matmul.DistributedVariant;
import gradus.core.matmul.Shape;
import gradus.mpi.internal.PingPong;
import gradus.platform.Cleanup;
import gradus.ranks.comm.Comm;
import gradus.ranks.launch.RankGroup;
import gradus.ranks.launch.Transport;
import gradus.ranks.launch.UserLaunch;
import gradus.simd.gemm.Jit;
import java.io.Serializable;
import java.util.List;
import java.util.Optional;

/**
 * A variant that runs as ranks. It lays out a grid and writes one rank's {@link RankKernel}, and inherits the launch, the
 * sending of the inputs, the checks and the collection of C. It declares no cost, so {@code auto} never picks it.
 */
public abstract class RankVariant implements DistributedVariant, Serializable {
    private static final List<Long> PING_BYTES = List.of(8L, 4L << 10, 256L << 10, 1L << 20, 4L << 20, 16L << 20);

    protected abstract Grid grid(Shape shape, int ranks);

    /** The most cells of A and B that a rank keeps, buffers included, so that a refusal can come before allocating. */
    protected abstract long inputCells(Grid grid);

    /** Runs on each rank of the grid. */
    protected abstract RankKernel kernel(GridRank rank, Settings settings);

    /** Enough to show messages at work, and few enough to start in a second or two. */
    protected int defaultRanks(Settings settings) {
        return Math.clamp(Runtime.getRuntime().availableProcessors(), 2, 4);
    }

    /** Why a rank cannot do its arithmetic here; empty if it can. */
    protected Optional<String> kernelObstacle(Settings settings) {
        return VectorModule.obstacle();
    }

    @Override
    public final Optional<String> obstacle(Settings settings) {
        return kernelObstacle(settings)
                .or(() -> settings.transport().map(Transport::named).flatMap(Transport::obstacle));
    }

    @Override
    public Optional<String> warning() {
        return rung().tier().onGpu() ? Optional.empty() : Jit.warning();
    }

    @Override
    public final DistributedJob prepare(Shape shape, Settings settings) {
        int ranks = settings.ranks().orElseGet(() -> UserLaunch.ranks().orElseGet(() -> defaultRanks(settings)));
        Transport transport = Transport.of(settings, ranks);
        RankGroup<Comm> group = RankGroup.open(transport, ranks, settings.timeout());
        return Cleanup.onFailure(group::close, () -> new RankJob(this, shape, settings, transport, group));
    }

    @Override
    public final List<Ping> pingPong(Settings settings) {
        // All of a launcher's processes, since the first and the last are the likeliest to be on different hosts.
        Transport transport = Transport.of(settings);
        int ranks = transport == Transport.NATIVE ? UserLaunch.ranks().orElse(2) : 2;
        return PingPong.measure(transport, ranks, settings.timeout(), PING_BYTES);
    }

    @Override
    public final boolean isTiedToThisJvm() {
        return UserLaunch.ranks().isPresent();
    }
}
