package gradus.grading.matmul;

import gradus.core.BadInputException;
import gradus.core.Words;
import gradus.core.matmul.Shape;
import gradus.platform.FileErrors;

/**
 * All that it takes to make one case again.
 *
 * @param productOnly the minima are not judged, so that a student can get C right first
 */
record MatmulCase(InputPattern pattern, Shape shape, int threads, long seed, boolean productOnly) {

    static MatmulCase parse(String token) {
        if (!token.matches("[a-z-]+:[^:]+:[1-9]\\d{0,3}:\\p{XDigit}{1,16}(:c)?")) {
            throw new BadInputException(FileErrors.quote(token)
                    + " is not a case. Write PATTERN:SHAPE:THREADS:SEED, such as integers:35x79x19:1:7.");
        }
        String[] parts = token.split(":", -1);
        return new MatmulCase(
                Words.parse(InputPattern.class, "pattern", parts[0]),
                Shape.parse(parts[1]),
                Integer.parseInt(parts[2]),
                Long.parseUnsignedLong(parts[3], 16),
                parts.length > 4);
    }

    String token() {
        return Words.of(pattern) + ":" + shape + ":" + threads + ":" + Long.toHexString(seed)
                + (productOnly ? ":c" : "");
    }

    String name() {
        return shape + ", " + pattern + (threads > 1 ? ", " + threads + " threads" : "");
    }

    MatmulCase with(InputPattern other) {
        return new MatmulCase(other, shape, threads, seed, productOnly);
    }

    MatmulCase with(Shape other) {
        return new MatmulCase(pattern, other, threads, seed, productOnly);
    }

    MatmulCase onThreads(int count) {
        return new MatmulCase(pattern, shape, count, seed, productOnly);
    }
}
