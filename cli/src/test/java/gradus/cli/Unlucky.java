package gradus.cli;

import static gradus.core.matmul.DistributedJob.COMPUTE;

import gradus.core.Rung;
import gradus.core.Settings;
import gradus.core.Tier;
import gradus.core.matmul.DistributedJob;
import gradus.core.matmul.Shape;
import gradus.core.matmul.TwoSmallest;
import gradus.mpi.grid.Grid;
import gradus.mpi.grid.GridRank;
import gradus.mpi.grid.RankKernel;
import gradus.mpi.grid.RankVariant;
import gradus.ranks.comm.Collectives;
import java.io.IOException;
import java.time.Duration;

/** A distributed rung whose last rank meets the fault that a system property names. It computes nothing. */
public final class Unlucky extends RankVariant {
    static final String FAULT = "gradus.test.fault";

    @Override
    public Rung rung() {
        return new Rung("unlucky", Tier.MPI, 99, "fail");
    }

    @Override
    public Work work(Shape shape, int ranks) {
        return grid(shape, ranks).work(0, 0);
    }

    @Override
    protected Grid grid(Shape shape, int ranks) {
        return Grid.ofRows(shape, ranks);
    }

    @Override
    protected long inputCells(Grid grid) {
        return 0;
    }

    @Override
    protected RankKernel kernel(GridRank rank, Settings settings) {
        return new RankKernel() {
            @Override
            public void scatter(Scatter inputs) {}

            @Override
            public TwoSmallest run() {
                rank.world().phase(COMPUTE);
                if (rank.world().rank() == rank.world().size() - 1) {
                    meet(System.getProperty(FAULT));
                }
                TwoSmallest search = new TwoSmallest();
                search.offer(0, rank.world().rank());
                rank.world().phase(DistributedJob.REDUCTION);
                return Collectives.allReduce(rank.world(), search);
            }
        };
    }

    private static void meet(String fault) {
        try {
            switch (fault) {
                case "throw" -> throw new IllegalStateException("bad luck");
                case "KILL", "STOP" -> {
                    new ProcessBuilder(
                                    "sh",
                                    "-c",
                                    "kill -" + fault + " "
                                            + ProcessHandle.current().pid())
                            .start();
                    Thread.sleep(Duration.ofMinutes(1));
                }
                default -> {}
            }
        } catch (IOException | InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }
}
