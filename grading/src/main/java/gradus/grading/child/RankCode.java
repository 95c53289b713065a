package gradus.grading.child;

import gradus.course.Ranks;
import gradus.grading.child.ChildLoop.Mishap;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletionException;
import java.util.function.UnaryOperator;
import org.apache.commons.lang3.function.FailableIntConsumer;

/** A copy of a submission's classes for each rank. No copy can name another's, so static fields share nothing. */
public final class RankCode {
    private final Path folder;
    private final List<Class<?>> provided;
    private final UnaryOperator<byte[]> rewriter;
    private final List<StudentCode> copies = new ArrayList<>();

    public RankCode(Path folder, List<Class<?>> provided, UnaryOperator<byte[]> rewriter) {
        this.folder = folder;
        this.provided = provided;
        this.rewriter = rewriter;
    }

    /** The same copy every time, so that what the JIT compiler made of it lasts. */
    public StudentCode of(int rank) {
        while (copies.size() <= rank) {
            copies.add(new StudentCode(folder, provided, rewriter));
        }
        return copies.get(rank);
    }

    /** Runs the program on each rank, and turns a deadlock or a broken rule into words for the parent. */
    public static void run(Ranks ranks, FailableIntConsumer<Throwable> program) {
        try {
            ranks.run(rank -> {
                try {
                    program.accept(rank);
                } catch (Ranks.Failure broken) {
                    throw broken;
                } catch (Throwable thrown) {
                    throw new CompletionException(thrown);
                }
            });
        } catch (Ranks.Failure failure) {
            throw failure.getCause() == null ? new Mishap(String.valueOf(failure.getMessage()), false) : failure;
        }
    }
}
