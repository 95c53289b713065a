package gradus.grading.ring;

import gradus.core.Settings;
import gradus.core.ep.Batch;
import gradus.core.ep.Ep;
import gradus.core.ep.EpJob;
import gradus.core.ep.EpOptions;
import gradus.core.ep.EpShape;
import gradus.core.ep.EpVariant;
import gradus.core.ep.Routing;
import gradus.core.ep.RowFormat;
import gradus.core.ep.Rows;
import gradus.core.ep.inputs.SeededBatch;
import gradus.grading.child.ChildLoop;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A baseline: one public rung, on its ring path if it has one. Its rows are BF16, so it gets twice the channels, and
 * moves as many bytes as the submission along the same routes. The arguments are its name and the threads.
 */
final class EpRungChild implements ChildLoop.Handler {
    private static final EpOptions OPTIONS = EpOptions.defaults().withPath(EpOptions.Path.RING);

    private final EpVariant rung;
    private final Settings settings;
    private final List<Rows> tokens = new ArrayList<>(), out = new ArrayList<>();
    private @Nullable EpJob job;

    private EpRungChild(String[] args) {
        rung = Ep.variant(args[0]);
        settings = Settings.defaults().withThreads(Integer.parseInt(args[1]));
    }

    public static void main(String[] args) throws IOException, InterruptedException {
        ChildLoop.serve(new EpRungChild(args));
    }

    @Override
    public String answer(List<String> words, MemorySegment exchange) {
        switch (words.getFirst()) {
            case RingCodec.LOAD -> load(RingCase.parse(words.get(1)));
            case RingCodec.DISPATCH -> Objects.requireNonNull(job).dispatch();
            case RingCodec.RESULTS -> Objects.requireNonNull(job).runExperts();
            default -> Objects.requireNonNull(job).combine();
        }
        return "";
    }

    private void load(RingCase input) {
        if (job == null) {
            job = prepare(input);
        }
        List<Routing> routings = input.routings();
        job.load(new Batch(input.experts(), cut(tokens, routings), routings), cut(out, routings));
    }

    private EpJob prepare(RingCase input) {
        rung.requireAvailable(settings);
        int ranks = input.ranks(), hidden = 2 * input.hidden();
        for (int rank = 0; rank < ranks; rank++) {
            tokens.add(Rows.allocate(Arena.global(), input.tokens(), hidden, RowFormat.BF16));
            out.add(Rows.allocate(Arena.global(), input.tokens(), hidden, RowFormat.BF16));
            SeededBatch.fill(1, rank, tokens.getLast());
        }
        EpShape shape =
                new EpShape(ranks, input.experts(), hidden, input.topK(), input.tokens(), ranks * input.tokens());
        return rung.prepare(shape, OPTIONS, settings);
    }

    private static List<Rows> cut(List<Rows> rows, List<Routing> routings) {
        List<Rows> cut = new ArrayList<>();
        routings.forEach(routing -> cut.add(rows.get(cut.size()).slice(0, routing.tokens())));
        return cut;
    }
}
