package gradus.mpi.internal.matmul;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import gradus.core.RunFailedException;
import gradus.core.Settings;
import gradus.core.matmul.CellKey;
import gradus.core.matmul.DistributedJob;
import gradus.core.matmul.Matrix;
import gradus.core.matmul.Product;
import gradus.core.matmul.SeededMatrix;
import gradus.core.matmul.SeededMatrix.Fill;
import gradus.core.matmul.Shape;
import gradus.core.matmul.TwoSmallest;
import gradus.ranks.comm.Collectives;
import gradus.ranks.comm.Communicator;
import gradus.ranks.launch.RankChannel;
import gradus.ranks.launch.RankProgram;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.Arrays;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/** A rank's side of each {@link Step}. The product itself is the variant's {@link RankKernel}. */
final class MatmulRank implements RankProgram {

    /** The share of a rank beyond the grid. */
    private static final class Idle implements RankKernel {
        @Override
        public TwoSmallest run() {
            return new TwoSmallest();
        }

        @Override
        public String detail() {
            return "idle";
        }

        @Override
        public void close() {}
    }

    private RankKernel share = new Idle();
    private Shape shape = Shape.square(1);
    private Region block = new Region(0, 0, 0, 0);
    private Map<InputSlice, MemorySegment> holdings = Map.of();
    private float[] c = {};
    private @Nullable GridRank seat;

    @Override
    public void serve(Communicator world, RankChannel caller) {
        switch (Step.valueOf(caller.readText())) {
            case REPORT_IN -> HostInventory.Entry.here(world).writeTo(caller);
            case PREPARE -> prepare(world, caller);
            case GENERATE -> generate(caller);
            case RECEIVE_INPUTS -> {
                caller.writeLong(holdings.size());
                holdings.keySet().forEach(holding -> holding.writeTo(caller));
                holdings.values().forEach(caller::read);
            }
            case LOAD -> share.load();
            case RUN -> reduce(share.run(), world, caller);
            case MULTIPLY -> reduce(share.multiply(), world, caller);
            case FETCH -> share.fetch();
            case SEND_C -> caller.write(MemorySegment.ofArray(c));
            case POISON -> {
                Arrays.fill(c, Float.NaN);
                share.poison();
            }
            case DIGEST -> digest(caller);
            case GATHER -> answer(product -> RemoteProduct.answerGather(product, caller));
            case TIMES -> answer(product -> RemoteProduct.answerTimes(product, block, caller));
            case RESCAN -> answer(product -> RemoteProduct.answerRescan(product, caller));
        }
    }

    @Override
    public void close() {
        if (seat != null) {
            seat.close(); // First, since the share may free memory that the seat has adopted.
        }
        share.close();
    }

    private void prepare(Communicator world, RankChannel caller) {
        RankVariant variant = instantiate(caller.readText());
        shape = Shape.parse(caller.readText());
        int threads = caller.readInt();
        Settings settings = Settings.defaults()
                .withTimeout(Duration.parse(caller.readText()))
                .withDevices(
                        Stream.generate(caller::readInt).limit(caller.readInt()).toList());
        Grid grid = variant.grid(shape, world.size());
        if (world.rank() < grid.size()) {
            seat = new GridRank(world, grid, threads);
            block = seat.block();
            holdings = seat.holdings();
            c = seat.c();
            share = variant.share(seat, settings);
        }
        Collectives.twoSmallest(world, CellKey.NONE, CellKey.NONE); // The first message loads and links its code.
        caller.writeLong(seat == null ? 0 : seat.bytes());
        caller.writeLong(share.gpu());
        caller.writeText(share.detail());
    }

    private void generate(RankChannel caller) {
        SeededMatrix a = new SeededMatrix(shape.m(), shape.k(), Fill.valueOf(caller.readText()), caller.readLong());
        SeededMatrix b = new SeededMatrix(shape.k(), shape.n(), Fill.valueOf(caller.readText()), caller.readLong());
        holdings.forEach((holding, memory) ->
                holding.copy(a, b, (run, at) -> memory.asSlice(at).copyFrom(run)));
    }

    /** Two keys from each rank are all that the search costs in messages. */
    private static void reduce(TwoSmallest own, Communicator world, RankChannel caller) {
        world.phase(DistributedJob.REDUCTION);
        TwoSmallest all = Collectives.twoSmallest(world, own.firstKey(), own.secondKey());
        caller.writeLong(all.firstKey());
        caller.writeLong(all.secondKey());
    }

    private void digest(RankChannel caller) {
        caller.writeLong(holdings.values().stream().mapToInt(MatmulRank::hash).sum());
        caller.writeLong(hash(MemorySegment.ofArray(c)));
        caller.writeLong(
                IntStream.range(0, c.length).filter(i -> Float.isNaN(c[i])).count());
    }

    private static int hash(MemorySegment cells) {
        CRC32C checksum = new CRC32C();
        byte[] chunk = new byte[Region.LONGEST_RUN];
        for (long at = 0; at < cells.byteSize(); at += chunk.length) {
            int bytes = (int) Math.min(chunk.length, cells.byteSize() - at);
            MemorySegment.copy(cells, JAVA_BYTE, at, chunk, 0, bytes);
            checksum.update(chunk, 0, bytes);
        }
        return (int) checksum.getValue();
    }

    private void answer(Consumer<Product> reply) {
        if (seat != null) {
            reply.accept(Product.of(new Matrix(block.rows(), block.cols(), c)));
        }
    }

    private static RankVariant instantiate(String name) {
        try {
            return Class.forName(name)
                    .asSubclass(RankVariant.class)
                    .getConstructor()
                    .newInstance();
        } catch (ReflectiveOperationException e) {
            throw new RunFailedException("It cannot load " + name + ". Install the same Gradus on every host.", e);
        }
    }
}
