package gradus.grading.matmul;

import gradus.core.BadInputException;
import gradus.core.Words;
import gradus.core.matmul.Matrix;
import gradus.core.matmul.Shape;
import gradus.grading.call.Call;
import gradus.grading.call.CallTrial;
import gradus.grading.call.Copies;
import gradus.harness.matmul.Poison;
import gradus.platform.FileErrors;

/**
 * All that it takes to make one case again.
 *
 * @param productOnly the minima are not judged, so that a student can get C right first
 */
record MatmulCase(MatmulProblem problem, InputPattern pattern, Shape shape, int threads, long seed, boolean productOnly)
        implements CallTrial.Case {

    static MatmulCase parse(MatmulProblem problem, String token) {
        if (!token.matches("[a-z-]+:[^:]+:[1-9]\\d{0,3}:\\p{XDigit}{1,16}(:c)?")) {
            throw new BadInputException(FileErrors.quote(token)
                    + " is not a case. Write PATTERN:SHAPE:THREADS:SEED, such as integers:35x79x19:1:7.");
        }
        String[] parts = token.split(":", -1);
        return new MatmulCase(
                problem,
                Words.parse(InputPattern.class, "pattern", parts[0]),
                Shape.parse(parts[1]),
                Integer.parseInt(parts[2]),
                Long.parseUnsignedLong(parts[3], 16),
                parts.length > 4);
    }

    /** With room for a third index, so that one too many is seen. */
    Call call() {
        Matrix c = Matrix.allocate("A test's C", shape.m(), shape.n());
        Poison.fill(c);
        MatmulCall arguments = new MatmulCall(
                shape, pattern.a(shape, seed).values(), pattern.b(shape, seed).values(), c.values());
        return new Call(arguments.on(threads), problem.resident() ? Copies.DEVICE : Copies.TIMED, 3);
    }

    @Override
    public String token() {
        return Words.of(pattern) + ":" + shape + ":" + threads + ":" + Long.toHexString(seed)
                + (productOnly ? ":c" : "");
    }

    @Override
    public String name() {
        return shape + ", " + pattern + (threads > 1 ? ", " + threads + " " + problem.workers() : "");
    }

    @Override
    public boolean isSmall() {
        return shape.flops() < 1e7;
    }

    MatmulCase with(InputPattern other) {
        return new MatmulCase(problem, other, shape, threads, seed, productOnly);
    }

    MatmulCase with(Shape other) {
        return new MatmulCase(problem, pattern, other, threads, seed, productOnly);
    }

    MatmulCase onThreads(int count) {
        return new MatmulCase(problem, pattern, shape, count, seed, productOnly);
    }
}
