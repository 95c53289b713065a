package gradus.mpi.grid;

import gradus.core.BadInputException;
import gradus.core.Deployment;
import gradus.core.Settings;
import gradus.core.Words;
import gradus.core.matmul.DistributedJob;
import gradus.core.matmul.GuardedJob;
import gradus.core.matmul.Minima;
import gradus.core.matmul.Product;
import gradus.core.matmul.SeededMatrix;
import gradus.core.matmul.Shape;
import gradus.core.matmul.TwoSmallest;
import gradus.ranks.comm.Comm;
import gradus.ranks.launch.RankCall;
import gradus.ranks.launch.RankGroup;
import gradus.ranks.launch.Transport;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The caller's side of a product that ranks compute. */
final class RankJob extends GuardedJob implements DistributedJob {
    static final String VERIFICATION = "verification";

    /** Not lambdas, which take milliseconds to link on the first call, while the clock runs. */
    private enum Timed implements RankCall<MatmulRank, long[]> {
        RUN,
        MULTIPLY;

        @Override
        public long[] on(MatmulRank rank) {
            TwoSmallest search =
                    this == RUN ? rank.kernel().run() : rank.kernel().multiply();
            return new long[] {search.firstKey(), search.secondKey()};
        }
    }

    private final RankGroup<MatmulRank> ranks;
    private final List<MatmulRank.Ready> ready;
    private final Grid grid;
    private final Deployment deployment;
    private final String detail;
    private final PhaseTimes times = new PhaseTimes();

    /** Null while C is to stay with the ranks. */
    private float @Nullable [] callersC;

    private boolean generatedBefore;

    /** Takes over the group. */
    RankJob(RankVariant variant, Shape shape, Settings settings, Transport transport, RankGroup<Comm> launched) {
        super(shape);
        long start = System.nanoTime();
        Grid layout = variant.grid(shape, launched.size());
        RankGroup<Comm> busy = launched.range(0, layout.size());
        HostInventory hosts = new HostInventory(busy.call(START_UP, HostInventory.Entry::here));
        String count = Words.count(launched.size(), "rank");
        hosts.requireRoom(
                "A " + shape + " product on " + count,
                (long) layout.blockRows() * layout.blockCols() * Float.BYTES,
                variant.inputCells(layout) * Float.BYTES);
        boolean onGpu = variant.rung().tier().onGpu();
        int threads = onGpu ? 1 : settings.threadsPerRank().orElseGet(hosts::fairThreads);
        grid = layout;
        ranks = busy.create(START_UP, world -> new GridRank(world, layout, threads))
                .create(START_UP, place -> new MatmulRank(place, variant.kernel(place, settings)));
        ready = ranks.call(START_UP, MatmulRank::ready);

        int gpus = (int) IntStream.range(0, grid.size())
                .filter(rank -> ready.get(rank).gpu() != MatmulRank.NO_GPU)
                .mapToObj(rank -> List.of(
                        hosts.entries().get(rank).host(), ready.get(rank).gpu()))
                .distinct()
                .count();
        long bytes = ready.stream().mapToLong(MatmulRank.Ready::bytes).max().orElseThrow();
        deployment = new Deployment(
                launched.size(), threads, transport.toString(), hosts.count(), hosts.cores(threads), gpus, bytes);
        detail = count + (onGpu ? "" : " of " + Words.count(threads, "thread")) + " as a " + grid + " grid on "
                + Words.count(hosts.count(), "host") + ", over " + ranks.description() + "; "
                + ready.getFirst().detail();
        times.addStartUp(ranks.startupSeconds() + (System.nanoTime() - start) * 1e-9);
    }

    @Override
    public void generate(SeededMatrix a, SeededMatrix b) {
        if (!Shape.of(a, b).equals(shape())) {
            throw new BadInputException("This job multiplies " + shape() + ", not " + Shape.of(a, b) + ".");
        }
        step(Stage.EMPTY, Stage.LOADED, () -> {
            long start = System.nanoTime();
            ranks.run(
                    START_UP,
                    rank -> rank.kernel()
                            .scatter((cells, into) -> cells.generate(cells.matrix() == Submatrix.Of.A ? a : b, into)));
            times.addStartUp(generatedBefore ? 0 : (System.nanoTime() - start) * 1e-9);
            times.restart();
            generatedBefore = true;
            callersC = null;
        });
    }

    @Override
    public void load() {
        step(Stage.LOADED, Stage.LOADED, this::loadDevices);
    }

    @Override
    public Minima multiply() {
        return step(Stage.LOADED, Stage.COMPUTED, () -> {
            times.restart();
            return multiplyBlocks();
        });
    }

    @Override
    public void collect(float[] c) {
        step(Stage.COMPUTED, Stage.COMPUTED, () -> gather(c));
    }

    @Override
    protected void doLoad(float[] a, float[] b, float[] c) {
        scatter(a, b, c);
        loadDevices();
    }

    @Override
    protected Minima doRun() {
        return minima(ranks.call(COMPUTE, Timed.RUN));
    }

    @Override
    protected void doFetch() {
        ranks.run(COLLECTION, rank -> rank.kernel().fetch());
        times.add(ranks.phases());
        if (callersC != null) {
            gather(callersC);
        }
    }

    @Override
    protected Minima doMultiply(float[] a, float[] b, float[] c) {
        scatter(a, b, c);
        Minima minima = multiplyBlocks();
        gather(c);
        return minima;
    }

    @Override
    protected void doClose() {
        ranks.close();
    }

    @Override
    public void poison() {
        ranks.run(VERIFICATION, MatmulRank::poison);
    }

    @Override
    public Product product() {
        return new RemoteProduct(ranks, grid);
    }

    @Override
    public Digest digest() {
        return ranks.call(VERIFICATION, MatmulRank::digest).stream()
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

    /** The root's end of the scatter: each rank gets only the cells that its kernel named. */
    private void scatter(float[] a, float[] b, float[] c) {
        ranks.send(
                DISTRIBUTION,
                rank -> ready.get(rank).inputs().stream()
                        .flatMap(cells ->
                                cells.matrix() == Submatrix.Of.A ? cells.in(a, shape().k()) : cells.in(b, shape().n())),
                rank -> rank.inputs().values().stream());
        callersC = c;
        times.restart();
        times.add(ranks.phases());
    }

    private void gather(float[] c) {
        ranks.receive(
                COLLECTION,
                rank -> Stream.of(MemorySegment.ofArray(rank.place().c())),
                rank -> grid.block(rank).in(c, shape().n()));
        times.add(ranks.phases());
    }

    private void loadDevices() {
        ranks.run(DISTRIBUTION, rank -> rank.kernel().load());
        times.add(ranks.phases());
    }

    private Minima multiplyBlocks() {
        return minima(ranks.call(DISTRIBUTION, Timed.MULTIPLY));
    }

    /** After the reduction every rank has the same keys. */
    private Minima minima(List<long[]> keys) {
        times.replaceRun(ranks.phases());
        return Minima.ofKeys(keys.getFirst()[0], keys.getFirst()[1], shape().n());
    }
}
