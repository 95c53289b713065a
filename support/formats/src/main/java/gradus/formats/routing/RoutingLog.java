package gradus.formats.routing;

import gradus.core.BadInputException;
import gradus.core.ep.Routing;
import gradus.formats.InputFile;
import gradus.platform.FileErrors;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.OptionalInt;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The experts that a model's router chose for each token in one layer, in the order of the log.
 *
 * @param experts how many the layer has, if the caller or the log says so
 * @param layer the one that was read
 * @param layers all those that the log has routes for, ascending
 */
public record RoutingLog(Path file, Routing routing, OptionalInt experts, int layer, List<Integer> layers) {
    private static final byte[] NPY_MAGIC = {(byte) 0x93, 'N', 'U', 'M', 'P', 'Y'};

    /**
     * Reads JSON Lines or a .npy array, whichever the file's first bytes say that it is.
     *
     * @param layer null for the first in the log
     * @param experts null to leave the count to the log
     */
    public static RoutingLog read(Path file, @Nullable Integer layer, @Nullable Integer experts) {
        FileErrors.requireFile(file);
        try (InputStream in = InputFile.bytes(file)) {
            boolean npy = Arrays.equals(in.readNBytes(NPY_MAGIC.length), NPY_MAGIC);
            if (npy && InputFile.isGzipped(file)) {
                throw new BadInputException(file + " is compressed. Unpack it first.");
            }
            return npy ? NpyRoutes.read(file, layer, experts) : JsonRoutes.read(file, layer, experts);
        } catch (IOException e) {
            throw FileErrors.unreadable(file, e);
        }
    }

    /** One more than the highest id. The model may have more experts, which no token chose. */
    public int expertsSeen() {
        return Math.max(0, IntStream.of(routing.experts()).max().orElse(0)) + 1;
    }

    static BadInputException noSuchLayer(Path file, int layer, List<Integer> layers) {
        return new BadInputException(file + " has no routes for layer " + layer + ". It has " + describe(layers) + ".");
    }

    /** Such as "layer 3", "layers 0 to 15" or "layers 1, 4, 9". */
    static String describe(List<Integer> layers) {
        if (layers.size() == 1) {
            return "layer " + layers.getFirst();
        }
        boolean run = layers.size() > 2 && layers.getLast() - layers.getFirst() == layers.size() - 1;
        String all = layers.toString();
        return "layers " + (run ? layers.getFirst() + " to " + layers.getLast() : all.substring(1, all.length() - 1));
    }

    /** What is wrong with one token's ids, as the end of a sentence about it; null if nothing is. */
    static @Nullable String fault(int[] ids, int experts) {
        int[] sorted = ids.clone();
        Arrays.sort(sorted);
        for (int i = 0; i < sorted.length; i++) {
            if (sorted[i] < Routing.NONE || sorted[i] >= experts) {
                return "names expert " + sorted[i] + ". Ids run from 0 to " + (experts - 1) + ", and -1 is no expert";
            } else if (i > 0 && sorted[i] == sorted[i - 1] && sorted[i] != Routing.NONE) {
                return "names expert " + sorted[i] + " twice. A token's experts must differ";
            }
        }
        return null;
    }
}
