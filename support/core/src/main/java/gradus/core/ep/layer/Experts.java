package gradus.core.ep.layer;

import gradus.core.ep.Arrivals;
import gradus.core.ep.EpOptions;
import gradus.core.ep.EpOptions.Mode;
import gradus.core.ep.EpShape;
import gradus.core.ep.Expert;
import gradus.core.ep.Routing;
import gradus.core.ep.RowFormat;
import gradus.core.ep.RowKernels;
import gradus.core.ep.RowSum;
import gradus.core.ep.Rows;
import gradus.core.matmul.MatmulVariant;
import java.lang.foreign.Arena;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;

/** Runs the experts on the processor, for every variant that holds its rows in host memory. Threads may share one. */
public final class Experts {
    /** The rows that a network takes at once, so that each expert has several to multiply together. */
    private static final int NETWORK_ROWS = 256;

    private final EpShape shape;
    private final EpOptions options;
    private final RowKernels kernels;
    private final MatmulVariant matmul;
    private final Arena arena;
    private final Map<Integer, ExpertNetwork.Weights> weights = new ConcurrentHashMap<>();
    private final Queue<Worker> idle = new ConcurrentLinkedQueue<>();

    /** {@code matmul} runs a network's products, and must be a rung of one thread that holds nothing to close. */
    public Experts(EpShape shape, EpOptions options, RowKernels kernels, MatmulVariant matmul, Arena arena) {
        this.shape = shape;
        this.options = options;
        this.kernels = kernels;
        this.matmul = matmul;
        this.arena = arena;
    }

    /** The scratch rows that each thread needs. */
    public static long scratchRows(EpShape shape, EpOptions options) {
        return (1L + slots(shape, options)) * chunk(shape, options);
    }

    /** Writes each row's weighted sum of its experts' outputs. The results may be the received rows themselves. */
    public void run(int rank, Arrivals received, int firstRow, int endRow, Rows results) {
        Worker worker = Objects.requireNonNullElseGet(idle.poll(), Worker::new);
        for (int first = firstRow; first < endRow; first += worker.inputs.count()) {
            worker.run(rank, received, first, Math.min(worker.inputs.count(), endRow - first), results);
        }
        idle.add(worker);
    }

    static int slots(EpShape shape, EpOptions options) {
        return options.mode() == Mode.NORMAL ? shape.topK() : 1;
    }

    private static int chunk(EpShape shape, EpOptions options) {
        return options.expert() instanceof Expert.Network ? Math.clamp(shape.maxRows(), 1, NETWORK_ROWS) : 1;
    }

    /** One thread's scratch. */
    private final class Worker {
        private final int slots = slots(shape, options);
        private final int localExperts = shape.placement().localExperts();
        private final Rows inputs = Rows.allocate(arena, chunk(shape, options), shape.hidden(), RowFormat.BF16);
        private final Rows outputs = Rows.allocate(arena, inputs.count() * slots, shape.hidden(), RowFormat.BF16);
        private final int[] experts = new int[outputs.count()];
        private final RowSum sum = kernels.newSum(shape.hidden());
        private final @Nullable ExpertNetwork network = options.expert() instanceof Expert.Network layers
                ? new ExpertNetwork(layers, shape.hidden(), matmul, weights)
                : null;

        void run(int rank, Arrivals received, int first, int count, Rows results) {
            Routing routing = received.routing();
            Rows x = received.rows().slice(first, count);
            if (x.format() != RowFormat.BF16) {
                kernels.cast(x, inputs.slice(0, count));
                x = inputs;
            }
            for (int row = 0; row < count; row++) {
                for (int slot = 0, i = row * slots; slot < slots; slot++, i++) {
                    int local = routing.expert(first + row, slot);
                    experts[i] =
                            local == Routing.NONE ? Routing.NONE : shape.logicalExpert(rank * localExperts + local);
                    if (local != Routing.NONE && options.expert() instanceof Expert.Scale) {
                        sum.add(x, row, experts[i] + 1).writeTo(outputs, i);
                    }
                }
            }
            if (network != null) {
                network.apply(x, experts, count, slots, outputs);
            }
            boolean identity = options.expert() instanceof Expert.Identity;
            for (int row = 0; row < count; row++) {
                for (int slot = 0, i = row * slots; slot < slots; slot++, i++) {
                    if (experts[i] != Routing.NONE) {
                        sum.add(identity ? x : outputs, identity ? row : i, routing.weight(first + row, slot));
                    }
                }
                sum.writeTo(results, first + row);
            }
        }
    }
}
