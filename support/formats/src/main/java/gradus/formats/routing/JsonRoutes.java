package gradus.formats.routing;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import gradus.core.BadInputException;
import gradus.core.Memory;
import gradus.core.ep.LayerLimits;
import gradus.core.ep.Routing;
import gradus.formats.InputFile;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.OptionalInt;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.DoubleStream;
import org.jspecify.annotations.Nullable;

/**
 * A routing log in JSON Lines. A route is a line with {@code topk_ids}, and perhaps {@code topk_weights} and {@code
 * layer}. A line whose {@code type} is {@code meta} may give {@code num_experts}. Other keys are passed over, but no
 * line is: a line that is neither kind is refused.
 */
final class JsonRoutes {
    private static final JsonFactory JSON = JsonFactory.builder()
            .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
            .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS) // Python writes NaN, and a refusal can then name it.
            .build();

    private static final String FORMATS = "A routing log has one object on each line, or is a .npy array";

    private final Path file;
    private final JsonParser parser;
    private final @Nullable Integer givenExperts;
    private final SortedSet<Integer> layers = new TreeSet<>();
    private @Nullable Integer loggedExperts;
    private @Nullable Integer chosenLayer;

    /** Where the object that is being read begins; 0 between objects. */
    private int line;

    // The chosen layer's routes so far, and where its highest id stands.
    private int topK;
    private int slots;
    private int[] ids = new int[0];
    private float[] weights = new float[0];
    private int highestId = Routing.NONE;
    private int lineOfHighestId;

    private JsonRoutes(Path file, JsonParser parser, @Nullable Integer layer, @Nullable Integer experts) {
        this.file = file;
        this.parser = parser;
        chosenLayer = layer;
        givenExperts = experts;
    }

    static RoutingLog read(Path file, @Nullable Integer layer, @Nullable Integer experts) throws IOException {
        try (JsonParser parser = JSON.createParser(InputFile.bytes(file))) {
            return new JsonRoutes(file, parser, layer, experts).readAll();
        }
    }

    private RoutingLog readAll() throws IOException {
        try {
            for (; parser.nextToken() != null; line = 0) {
                line = parser.currentTokenLocation().getLineNr();
                readLine();
            }
        } catch (JsonProcessingException e) {
            line = line > 0 ? line : parser.currentLocation().getLineNr();
            throw refusal("is not a whole JSON object. " + FORMATS);
        }
        if (chosenLayer == null || layers.isEmpty()) {
            throw new BadInputException(file + " has no routes. A route is a line such as {\"topk_ids\": [3, 7]}.");
        } else if (slots == 0) {
            throw RoutingLog.noSuchLayer(file, chosenLayer, List.copyOf(layers));
        }
        Integer experts = givenExperts != null ? givenExperts : loggedExperts;
        if (experts != null && highestId >= experts) { // The count may have come after that route.
            line = lineOfHighestId;
            throw refusal(String.valueOf(RoutingLog.fault(new int[] {highestId}, experts)));
        }
        Routing routing = Routing.of(topK, Arrays.copyOf(ids, slots), Arrays.copyOf(weights, slots));
        OptionalInt count = experts == null ? OptionalInt.empty() : OptionalInt.of(experts);
        return new RoutingLog(file, routing, count, chosenLayer, List.copyOf(layers));
    }

    private void readLine() throws IOException {
        if (!parser.isExpectedStartObjectToken()) {
            throw refusal("is not a JSON object. " + FORMATS);
        }
        boolean meta = false;
        int layer = 0;
        double[] routeIds = null, routeWeights = null;
        for (String key; (key = parser.nextFieldName()) != null; ) {
            switch (parser.nextToken() == JsonToken.VALUE_NULL ? "" : key) {
                case "type" -> {
                    meta = parser.getText().equals("meta");
                    parser.skipChildren();
                }
                case "layer" -> layer = whole(key, number(key));
                case "num_experts" -> noteExperts(whole(key, number(key)));
                case "topk_ids" -> routeIds = numbers(key);
                case "topk_weights" -> routeWeights = numbers(key);
                default -> parser.skipChildren();
            }
        }
        if (routeIds != null) {
            route(
                    layer,
                    DoubleStream.of(routeIds)
                            .mapToInt(id -> whole("topk_ids", id))
                            .toArray(),
                    routeWeights);
        } else if (!meta) {
            throw refusal("has no topk_ids, and its type is not \"meta\"");
        }
    }

    private void noteExperts(int experts) {
        if (experts < 1 || experts > LayerLimits.WIDTH) {
            throw refusal("gives " + experts + " as num_experts, which must be from 1 to " + LayerLimits.WIDTH);
        } else if (loggedExperts != null && loggedExperts != experts) {
            throw refusal("gives " + experts + " as num_experts, but an earlier line gives " + loggedExperts);
        }
        loggedExperts = experts;
    }

    private void route(int layer, int[] route, double @Nullable [] routeWeights) {
        String fault = RoutingLog.fault(
                route, requireNonNullElse(givenExperts, requireNonNullElse(loggedExperts, LayerLimits.WIDTH)));
        if (fault != null) {
            throw refusal(fault);
        } else if (route.length == 0 || (routeWeights != null && routeWeights.length != route.length)) {
            throw refusal("has " + route.length + " topk_ids. It needs at least one, and as many topk_weights or none");
        }
        layers.add(layer);
        chosenLayer = requireNonNullElse(chosenLayer, layer);
        if (layer != chosenLayer) {
            return;
        } else if (slots > 0 && route.length != topK) {
            throw refusal("has " + route.length + " topk_ids, but the routes before it have " + topK
                    + ". Fill short routes with -1");
        }
        topK = route.length;
        makeRoom();
        for (int slot = 0; slot < topK; slot++, slots++) {
            ids[slots] = route[slot];
            weights[slots] = routeWeights == null ? 1f / topK : (float) routeWeights[slot];
            if (route[slot] > highestId) {
                highestId = route[slot];
                lineOfHighestId = line;
            }
        }
    }

    private void makeRoom() {
        if (topK > ids.length - slots) {
            int length =
                    LayerLimits.within("Twice the ids in " + file, 2 * ((long) slots + topK), 0, LayerLimits.ARRAY);
            Memory.requireHeap("Reading " + file, 3 * 8L * length);
            ids = Arrays.copyOf(ids, length);
            weights = Arrays.copyOf(weights, length);
        }
    }

    private double[] numbers(String key) throws IOException {
        if (!parser.isExpectedStartArrayToken()) {
            throw refusal("needs a list of numbers as " + key);
        }
        DoubleStream.Builder numbers = DoubleStream.builder();
        for (int count = 0; parser.nextToken() != JsonToken.END_ARRAY; count++) {
            if (count == LayerLimits.WIDTH) {
                throw refusal("has more than " + count + " " + key);
            }
            numbers.add(number(key));
        }
        return numbers.build().toArray();
    }

    private double number(String key) throws IOException {
        if (!parser.currentToken().isNumeric() || !Float.isFinite((float) parser.getDoubleValue())) {
            String found = parser.currentToken() == JsonToken.VALUE_STRING ? "text in quotes" : parser.getText();
            throw refusal("needs a finite float32 number in " + key + ", not " + found);
        }
        return parser.getDoubleValue();
    }

    private int whole(String key, double number) {
        if (number != (int) number) {
            throw refusal("has " + number + " in " + key + ", where a whole number of 32 bits is needed");
        }
        return (int) number;
    }

    private BadInputException refusal(String problem) {
        return new BadInputException("In " + file + ", line " + line + " " + problem + ".");
    }
}
