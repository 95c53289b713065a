package gradus.mpi.internal.matmul;

import gradus.core.BadInputException;
import gradus.core.Deployment;
import gradus.core.Settings;
import gradus.core.Words;
import gradus.core.matmul.DistributedJob;
import gradus.core.matmul.Matrix;
import gradus.core.matmul.Minima;
import gradus.core.matmul.Product;
import gradus.core.matmul.SeededMatrix;
import gradus.core.matmul.Shape;
import gradus.ranks.launch.RankGroup;
import gradus.ranks.launch.Transport;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The caller's side of a product that ranks compute. {@link MatmulRank} is the other side of each conversation. */
final class RankJob implements DistributedJob {

    private record Seated(long bytes, int gpu, String detail) {}

    private final RankGroup group;
    private final Grid grid;
    private final Deployment deployment;
    private final String detail;
    private final PhaseTimes times = new PhaseTimes();

    /** Null while C is to stay with the ranks. */
    private float @Nullable [] callersC;

    private boolean hasInputs;

    static RankJob open(RankVariant variant, Shape shape, Settings settings) {
        Transport transport = Transport.of(settings);
        RankGroup group = RankGroup.open(transport, variant.ranks(settings), settings.timeout(), MatmulRank.class);
        try {
            return new RankJob(variant, shape, settings, transport, group);
        } catch (RuntimeException e) {
            group.close();
            throw e;
        }
    }

    private RankJob(RankVariant variant, Shape shape, Settings settings, Transport transport, RankGroup group) {
        long start = System.nanoTime();
        this.group = group;
        this.grid = variant.grid(shape, group.size());
        HostInventory census = new HostInventory(
                        Step.REPORT_IN.call(group, (_, channel) -> HostInventory.Entry.readFrom(channel)))
                .first(grid.size());
        census.requireRoom(
                "A " + shape + " product on " + Words.count(group.size(), "rank"),
                (long) grid.blockRows() * grid.blockCols() * Float.BYTES,
                variant.inputCells(grid) * Float.BYTES);
        boolean onGpu = variant.rung().tier().onGpu();
        int threads = onGpu ? 1 : settings.threadsPerRank().orElseGet(census::fairThreads);

        List<Seated> seats = Step.PREPARE.call(group, (_, channel) -> {
            channel.writeText(variant.getClass().getName());
            channel.writeText(shape.toString());
            channel.writeLong(threads);
            channel.writeText(settings.timeout().toString());
            channel.writeLong(settings.devices().size());
            settings.devices().forEach(channel::writeLong);
            return new Seated(channel.readLong(), channel.readInt(), channel.readText());
        });
        int gpus = (int) IntStream.range(0, grid.size())
                .filter(rank -> seats.get(rank).gpu != RankKernel.NO_GPU)
                .mapToObj(rank -> List.of(census.entries().get(rank).host(), seats.get(rank).gpu))
                .distinct()
                .count();
        long bytes = seats.stream().mapToLong(Seated::bytes).max().orElseThrow();
        deployment = new Deployment(
                group.size(), threads, transport.toString(), census.hosts(), census.cores(threads), gpus, bytes);
        detail = Words.count(group.size(), "rank") + (onGpu ? "" : " of " + Words.count(threads, "thread")) + " as a "
                + grid
                + " grid on " + Words.count(census.hosts(), "host") + ", over " + group.description() + "; "
                + seats.getFirst().detail;
        times.addStartUp(group.startupSeconds() + (System.nanoTime() - start) * 1e-9);
    }

    @Override
    public void generate(SeededMatrix a, SeededMatrix b) {
        if (!Shape.of(a, b).equals(grid.shape())) {
            throw new BadInputException("This job multiplies " + grid.shape() + ", not " + Shape.of(a, b) + ".");
        }
        long start = System.nanoTime();
        Step.GENERATE.call(group, (_, channel) -> {
            for (SeededMatrix input : List.of(a, b)) {
                channel.writeText(input.fill().name());
                channel.writeLong(input.seed());
            }
            return true;
        });
        if (!hasInputs) {
            times.addStartUp((System.nanoTime() - start) * 1e-9);
        }
        hasInputs = true;
        callersC = null;
        times.restart();
    }

    @Override
    public void load(float[] a, float[] b, float[] c) {
        send(a, b, c);
        load();
    }

    @Override
    public void load() {
        tell(Step.LOAD);
        times.add(group.phases());
    }

    @Override
    public Minima run() {
        return compute(Step.RUN);
    }

    @Override
    public void fetch() {
        tell(Step.FETCH);
        times.add(group.phases());
        if (callersC != null) {
            collect(callersC);
        }
    }

    @Override
    public Minima multiply() {
        times.restart();
        return compute(Step.MULTIPLY);
    }

    @Override
    public Minima multiply(float[] a, float[] b, float[] c) {
        send(a, b, c);
        Minima minima = compute(Step.MULTIPLY);
        collect(c);
        return minima;
    }

    @Override
    public void collect(float[] c) {
        MemorySegment whole = MemorySegment.ofArray(c);
        int n = grid.shape().n();
        Step.SEND_C.call(group, (rank, channel) -> {
            Region block = grid.block(rank);
            block.forEachRun(
                    0,
                    block.cells(),
                    (row, col, length, _) -> channel.read(
                            whole.asSlice(((long) row * n + col) * Float.BYTES, (long) length * Float.BYTES)));
            return true;
        });
        times.add(group.phases());
    }

    @Override
    public void poison() {
        tell(Step.POISON);
    }

    @Override
    public Product product() {
        return new RemoteProduct(group, grid);
    }

    @Override
    public Digest digest() {
        return Step.DIGEST
                .call(group, (_, channel) -> new Digest(channel.readInt(), channel.readInt(), channel.readLong()))
                .stream()
                .reduce((x, y) ->
                        new Digest(31 * x.inputs() + y.inputs(), 31 * x.c() + y.c(), x.nanCells() + y.nanCells()))
                .orElseThrow();
    }

    @Override
    public Deployment deployment() {
        return deployment;
    }

    @Override
    public Optional<String> detail() {
        return Optional.of(detail);
    }

    @Override
    public Map<String, Double> phases() {
        return times.seconds();
    }

    @Override
    public void close() {
        group.close();
    }

    /** The scatter: each rank names the cells that it starts with, and gets only those. */
    private void send(float[] a, float[] b, float[] c) {
        Shape shape = grid.shape();
        shape.requireFits(a, b, c);
        Matrix wholeA = new Matrix(shape.m(), shape.k(), a), wholeB = new Matrix(shape.k(), shape.n(), b);
        Step.RECEIVE_INPUTS.call(group, (_, channel) -> {
            List<InputSlice> wanted = Stream.generate(() -> InputSlice.readFrom(channel))
                    .limit(channel.readInt())
                    .toList();
            wanted.forEach(holding -> holding.copy(wholeA, wholeB, (run, _) -> channel.write(run)));
            return true;
        });
        hasInputs = true;
        callersC = c;
        times.restart();
        times.add(group.phases());
    }

    private Minima compute(Step step) {
        if (!hasInputs) {
            throw new IllegalStateException("load comes before run");
        }
        int n = grid.shape().n();
        List<Minima> minima =
                step.call(group, (_, channel) -> Minima.ofKeys(channel.readLong(), channel.readLong(), n));
        times.replaceRun(group.phases());
        return minima.getFirst();
    }

    private void tell(Step step) {
        step.call(group, (_, _) -> true);
    }
}
