package gradus.mpi;

import static gradus.core.matmul.DistributedJob.REDUCTION;

import gradus.core.Deployment;
import gradus.core.Rung;
import gradus.core.Settings;
import gradus.core.Tier;
import gradus.core.matmul.AtomicTwoSmallest;
import gradus.core.matmul.Cell;
import gradus.core.matmul.CellKey;
import gradus.core.matmul.GuardedJob;
import gradus.core.matmul.MatmulJob;
import gradus.core.matmul.MatmulVariant;
import gradus.core.matmul.Minima;
import gradus.core.matmul.Shape;
import gradus.cuda.CudaPipelined;
import gradus.cuda.matmul.Phases;
import gradus.cuda.matmul.Pipeline;
import gradus.gpu.Gpu;
import gradus.mpi.grid.Devices;
import gradus.mpi.grid.PhaseTimes;
import gradus.threads.team.Team;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * One process drives several GPUs, each making its own rows of C on a thread and streams of its own.
 *
 * <p>Removes: the single GPU. Every GPU needs all of B, and sending it to each would cost the host more than the extra
 * GPUs save. So each takes one slice of B from the host, and the other slices from its peers. Then panels of A go up
 * and panels of C come down while others are multiplied. Two keys from each GPU merge into the minima.
 *
 * <p>Next bottleneck: the one host, whose memory feeds every bus, and which has only so many slots.
 *
 * <p>{@code ./gradus bench matmul --variants cuda,multi-gpu --sizes 8192 --devices 0,1}
 */
public final class MultiGpu implements MatmulVariant {

    @Override
    public Rung rung() {
        return new Rung("multi-gpu", Tier.MULTI_GPU, 10, "give each GPU its own rows of C");
    }

    @Override
    public Optional<String> obstacle(Settings settings) {
        return Devices.obstacle(settings);
    }

    @Override
    public MatmulJob prepare(Shape shape, Settings settings) {
        return new Job(shape, settings);
    }

    @Override
    public void warmUp(Settings settings) {
        for (Gpu gpu : Set.copyOf(Devices.of(settings))) {
            new CudaPipelined().warmUp(settings.withDevices(List.of(gpu.ordinal())));
        }
    }

    private static final class Job extends GuardedJob implements Deployment.Holder {
        private final List<GpuWorker> workers;
        private final Team team;
        private final PhaseTimes times = new PhaseTimes();

        Job(Shape shape, Settings settings) {
            super(shape);
            long start = System.nanoTime();
            workers = GpuWorker.open(shape, settings);
            team = new Team(workers.size());
            times.addStartUp((System.nanoTime() - start) * 1e-9);
        }

        @Override
        protected Minima doMultiply(float[] a, float[] b, float[] c) {
            shareB(b);
            return search(pipeline -> pipeline.multiply(a, b, c));
        }

        @Override
        protected void doLoad(float[] a, float[] b, float[] c) {
            shareB(b);
            times.add(onEach(worker -> worker.pipeline().load(a, b, c)));
        }

        @Override
        protected Minima doRun() {
            return search(Pipeline::run);
        }

        @Override
        protected void doFetch() {
            times.add(onEach(worker -> worker.pipeline().fetch()));
        }

        /** An all-gather of B. The barrier between the two steps is what makes a peer's slice safe to read. */
        private void shareB(float[] b) {
            times.restart();
            times.add(onEach(worker -> worker.uploadSlice(b)));
            times.add(onEach(worker -> worker.copySlices(workers)));
        }

        private Minima search(Function<Pipeline, Minima> product) {
            AtomicTwoSmallest search = new AtomicTwoSmallest();
            times.replaceRun(onEach(worker -> {
                for (Cell cell : product.apply(worker.pipeline()).cells()) {
                    search.offerKey(CellKey.of(cell.value(), cell.row() * shape().n() + cell.col()));
                }
                worker.pipeline().clock().charge(REDUCTION);
            }));
            return search.minima(shape().n());
        }

        /** Runs a step on all workers at once, and returns each one's seconds by phase. */
        private List<Map<String, Double>> onEach(Consumer<GpuWorker> step) {
            team.run(number -> {
                GpuWorker worker = workers.get(number);
                worker.pipeline().clock().restart(Phases.UPLOAD, Phases.COMPUTE, Phases.DOWNLOAD, REDUCTION);
                step.accept(worker);
            });
            return workers.stream().map(GpuWorker::phases).toList();
        }

        @Override
        public Deployment deployment() {
            int gpus = (int) workers.stream().map(GpuWorker::gpu).distinct().count();
            int cores = Math.min(workers.size(), Runtime.getRuntime().availableProcessors());
            long bytes = workers.stream().mapToLong(GpuWorker::bytes).max().orElseThrow();
            return new Deployment(workers.size(), 1, null, 1, cores, gpus, bytes);
        }

        @Override
        public Optional<String> detail() {
            List<Integer> ordinals =
                    workers.stream().map(worker -> worker.gpu().ordinal()).toList();
            return Optional.of(
                    "devices " + ordinals + "; " + workers.getFirst().gpu().name());
        }

        @Override
        public Map<String, Double> phases() {
            return times.seconds();
        }

        @Override
        protected void doClose() {
            team.close();
            workers.forEach(GpuWorker::close);
        }
    }
}
