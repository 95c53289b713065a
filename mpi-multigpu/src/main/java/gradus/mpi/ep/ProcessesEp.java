package gradus.mpi.ep;

import gradus.core.Rung;
import gradus.core.Settings;
import gradus.core.Tier;
import gradus.core.ep.EpJob;
import gradus.core.ep.EpOptions;
import gradus.core.ep.EpShape;
import gradus.epcomm.EpBuffer;
import gradus.epcomm.EpConfig;
import gradus.epcomm.SharedMemory;
import gradus.mpi.internal.ep.RemoteJob;
import gradus.ranks.comm.Comm;
import gradus.ranks.launch.ProcessRanks;
import gradus.ranks.launch.RankGroup;
import gradus.threads.ep.BufferRank;
import gradus.threads.ep.ThreadsEp;
import java.nio.file.Path;
import java.time.Duration;

/**
 * Gives each rank a process, as every real deployment does. The ranks run the very code of {@link ThreadsEp},
 * and share nothing but one mapped file.
 *
 * <p>Removes: the common fate. A rank has its own heap and its own pauses, and if it dies the error names it.
 *
 * <p>Next bottleneck: one machine's memory bandwidth. The rows move as fast as between threads, and no faster.
 *
 * <p>{@code ./gradus bench ep --variants threads,processes}
 */
public final class ProcessesEp extends ThreadsEp {
    @Override
    public Rung rung() {
        return new Rung("processes", Tier.MULTICORE, 30, "a process for each rank, over shared memory");
    }

    @Override
    public EpJob prepare(EpShape shape, EpOptions options, Settings settings) {
        Duration timeout = settings.timeout();
        // This process creates the file. It needs its name only until every rank has mapped it, so no later crash can
        // leave it behind.
        try (SharedMemory memory = SharedMemory.create(BufferRank.config(shape, options, timeout))) {
            String file = memory.path().toString();
            RankGroup<Comm> processes = ProcessRanks.open(shape.ranks(), timeout);
            return new RemoteJob(processes, shape, options, (world, _, arena) -> {
                // This runs in each rank's own JVM. Its signals are the same release stores as between threads,
                // because the caches keep memory coherent whichever process touches it.
                EpConfig config = BufferRank.config(shape, options, timeout);
                EpBuffer buffer = SharedMemory.join(Path.of(file), config, world.rank(), timeout);
                return ThreadsEp.rank(buffer, shape, options, arena);
            });
        }
    }

    @Override
    public int maxRanks() {
        return ProcessRanks.MOST;
    }

    @Override
    public long memoryBytes(EpShape shape, EpOptions options, Settings settings) {
        double own = RemoteJob.memoryBytes(shape, shape.ranks(), shape.ranks());
        return (long) (own + super.memoryBytes(shape, options, settings));
    }
}
