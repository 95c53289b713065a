import gradus.core.ep.Routing;
import gradus.core.ep.Rows;
import gradus.epcomm.EpBuffer;
import gradus.epcomm.EpConfig;
import gradus.epcomm.EpGroup;
import gradus.epcomm.Received;
import gradus.epcomm.SharedMemory;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;

/**
 * A mixture-of-experts layer on two ranks, first as threads and then as processes. Expert e multiplies by e + 1.
 *
 * <p>docs/reference/ep-library.md has the command that runs it.
 */
public final class MoeLayer {
    private static final EpConfig CONFIG =
            EpConfig.builder().ranks(2).experts(4).hidden(1).topK(2).maxTokens(3).expanded(true).build();

    // By rank: three tokens, and for each the two experts and weights that a router chose. -1 is no expert.
    private static final float[][] TOKENS = {{4, 8, 12}, {16, 20, 24}};
    private static final int[][] EXPERTS = {{0, 1, 1, 2, 3, -1}, {2, 0, 3, 2, -1, 1}};
    private static final float[][] WEIGHTS = {{.5f, .5f, .25f, .75f, 1, .5f}, {.5f, .25f, .75f, .25f, .5f, 1}};

    /** What every rank does. */
    private static void layer(EpBuffer buffer) {
        int rank = buffer.rank();
        Rows x = Rows.of(CONFIG.hidden(), TOKENS[rank]);
        Received received = buffer.dispatch(x, Routing.of(CONFIG.topK(), EXPERTS[rank], WEIGHTS[rank]));

        Rows rows = received.rows();
        for (int local = 0; local < CONFIG.placement().localExperts(); local++) {
            Rows batch = rows.slice(received.firstRowOf(local), received.tokensFor(local));
            expert(CONFIG.placement().globalId(rank, local), batch);
        }

        Rows out = Rows.zeros(x.count(), CONFIG.hidden());
        buffer.combineWeighted(received, rows, out);
        System.out.println("rank " + rank + ": " + Arrays.toString(out.toFloats()));
    }

    private static void expert(int id, Rows batch) {
        for (int row = 0; row < batch.count(); row++) {
            for (int channel = 0; channel < batch.hidden(); channel++) {
                batch.set(row, channel, (id + 1) * batch.get(row, channel));
            }
        }
    }

    private static void join(Path memory, int rank) {
        try (EpBuffer buffer = SharedMemory.join(memory, CONFIG, rank, Duration.ofMinutes(1))) {
            layer(buffer);
        }
    }

    public static void main(String[] args) throws IOException, InterruptedException {
        if (args.length == 1) {
            join(Path.of(args[0]), 1);
            return;
        }
        System.out.println("As threads:");
        try (EpGroup group = EpGroup.create(CONFIG)) {
            group.run(MoeLayer::layer);
        }

        System.out.println("As processes:");
        try (SharedMemory memory = SharedMemory.create(CONFIG)) {
            // This process is rank 0. Rank 1 is the same command again, with the memory's path added.
            ProcessBuilder again = new ProcessBuilder(
                    Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                    "--add-modules=jdk.incubator.vector",
                    "--enable-native-access=ALL-UNNAMED",
                    "--class-path=" + System.getProperty("java.class.path"),
                    System.getProperty("jdk.launcher.sourcefile", MoeLayer.class.getName()),
                    memory.path().toString());
            Process other = again.inheritIO().start();
            join(memory.path(), 0);
            other.waitFor();
        }
    }
}
