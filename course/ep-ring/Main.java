package assignment;

import gradus.course.Exchange;
import gradus.course.Exchange.Layer;
import gradus.course.Exchange.Tokens;
import gradus.course.Node;
import java.util.Arrays;

/** A tiny layer to debug with. Rank r's token t holds 10r + t, and the experts return a row as it came. */
public final class Main {
    private static final Layer LAYER = new Layer(2, 4, 1, 2);
    private static final int TOKENS = 4, SLOTS = 2;

    /** Experts 0 and 1 live on rank 0, and 2 and 3 on rank 1. */
    private static final int[] EXPERTS = {0, 1, 1, 2, 3, -1, -1, -1};

    private static final String[] EXPECTED = {
        "received [0.0, 1.0, 10.0, 11.0], combined [0.0, 2.0, 2.0, 0.0]",
        "received [1.0, 2.0, 11.0, 12.0], combined [10.0, 22.0, 12.0, 0.0]"
    };

    private Main() {}

    public static void main(String[] args) {
        Node node = new Node(LAYER, SLOTS, true);
        String[] outcomes = new String[LAYER.ranks()];
        node.run(rank -> outcomes[rank] = runLayer(rank, new RingExchange(LAYER, node.memory(rank))));
        for (int rank = 0; rank < LAYER.ranks(); rank++) {
            System.out.println("rank " + rank + "   " + outcomes[rank]);
            System.out.println("expected " + EXPECTED[rank]);
        }
        System.out.println(Arrays.equals(outcomes, EXPECTED) ? "Right." : "Wrong.");
    }

    private static String runLayer(int rank, Exchange exchange) {
        Tokens mine = new Tokens(new float[TOKENS], EXPERTS.clone(), new float[EXPERTS.length]);
        for (int token = 0; token < TOKENS; token++) {
            mine.values()[token] = 10 * rank + token;
        }
        Arrays.fill(mine.weights(), 0.5f);
        int room = LAYER.ranks() * TOKENS;
        Tokens received = new Tokens(new float[room], new int[room * LAYER.topK()], new float[room * LAYER.topK()]);
        int rows = exchange.dispatch(TOKENS, mine, received);

        float[] results = Arrays.copyOf(received.values(), rows), out = new float[TOKENS];
        Arrays.fill(out, Float.NaN);
        exchange.combine(results, out);
        return "received " + Arrays.toString(results) + ", combined " + Arrays.toString(out);
    }
}
