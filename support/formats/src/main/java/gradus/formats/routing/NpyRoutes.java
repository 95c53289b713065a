package gradus.formats.routing;

import static java.util.Objects.requireNonNullElse;

import gradus.core.BadInputException;
import gradus.core.Memory;
import gradus.core.ep.LayerLimits;
import gradus.core.ep.Routing;
import gradus.formats.npy.NpyReader;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.OptionalInt;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A routing log as an array of expert ids, tokens x k or tokens x layers x k. A token's slots get equal weights. */
final class NpyRoutes {
    private NpyRoutes() {}

    static RoutingLog read(Path file, @Nullable Integer asked, @Nullable Integer experts) {
        NpyReader reader = new NpyReader(file);
        List<Long> shape = reader.shape();
        if (shape.size() < 2 || shape.size() > 3 || shape.contains(0L)) {
            throw new BadInputException(file + " has the shape " + shape
                    + ", but a routing log is tokens x k or tokens x layers x k, with at least one route.");
        }
        long cells = shape.stream().reduce(1L, Math::multiplyExact);
        LayerLimits.within("The number of ids in " + file, cells, 1, LayerLimits.ARRAY);
        int tokens = shape.getFirst().intValue(),
                topK = shape.getLast().intValue(),
                depth = (int) (cells / tokens / topK);
        Memory.requireHeap("Reading " + file, (cells + 4L * tokens * topK) * Integer.BYTES);
        int[] all = new int[(int) cells];
        reader.read(all);

        // vLLM leaves zeros for a model's dense layers, which have no router.
        List<Integer> layers = IntStream.range(0, depth)
                .filter(layer -> topK == 1
                        || shape.size() == 2
                        || IntStream.of(idsOf(layer, all, depth, topK)).anyMatch(id -> id != 0))
                .boxed()
                .toList();
        if (layers.isEmpty()) {
            throw new BadInputException(file + " holds only zeros, so no layer's routes were recorded.");
        }
        int layer = requireNonNullElse(asked, layers.getFirst());
        if (shape.size() == 2 && layer != 0) {
            throw new BadInputException(file + " is tokens x k, so it has only one layer. Leave out --layer.");
        } else if (!layers.contains(layer)) {
            throw RoutingLog.noSuchLayer(file, layer, layers);
        }

        int[] ids = idsOf(layer, all, depth, topK);
        for (int token = 0; token < tokens; token++) {
            int[] route = Arrays.copyOfRange(ids, token * topK, (token + 1) * topK);
            String fault = RoutingLog.fault(route, requireNonNullElse(experts, LayerLimits.WIDTH));
            if (fault != null) {
                String index = "[" + token + (shape.size() == 3 ? ", " + layer : "") + "]";
                throw new BadInputException("In " + file + ", the route at " + index + " " + fault + ".");
            }
        }
        float[] weights = new float[ids.length];
        Arrays.fill(weights, 1f / topK);
        OptionalInt count = experts == null ? OptionalInt.empty() : OptionalInt.of(experts);
        return new RoutingLog(file, Routing.of(topK, ids, weights), count, layer, layers);
    }

    private static int[] idsOf(int layer, int[] all, int depth, int topK) {
        int[] ids = new int[all.length / depth];
        for (int token = 0; token < ids.length / topK; token++) {
            System.arraycopy(all, (token * depth + layer) * topK, ids, token * topK, topK);
        }
        return ids;
    }
}
