package gradus.grading.matmul;

import gradus.grading.call.CallChild;
import gradus.grading.call.Callee;
import gradus.grading.call.Invocation;
import gradus.grading.call.RankedMethod;
import gradus.grading.call.ThreadedMethod;
import gradus.grading.instrument.WorkUnit;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Makes a {@link MatmulCall} on threads, whose work is counted in multiplications. */
public final class JavaChild {
    /** A case runs on the assignment's ranks, unless it names a thread count of its own, which is then the ranks. */
    public record OnRanks(Callee ranks, int usualThreads, int usualRanks) implements Callee {
        public static void main(String[] args) throws IOException, InterruptedException {
            CallChild.serve(new OnRanks(
                    new RankedMethod(Path.of(args[0]), args[1]), Integer.parseInt(args[2]), Integer.parseInt(args[3])));
        }

        @Override
        public void load(Invocation call) throws Throwable {
            ranks.load(call.workers() == usualThreads ? call.with(call.arguments(), usualRanks) : call);
        }

        @Override
        public @Nullable Object run() throws Throwable {
            return ranks.run();
        }

        @Override
        public String answer(List<String> words) {
            return ranks.answer(words);
        }
    }

    private JavaChild() {}

    public static void main(String[] args) throws IOException, InterruptedException {
        CallChild.serve(new ThreadedMethod(Path.of(args[0]), args[1], List.of(), WorkUnit.MULTIPLICATION));
    }
}
