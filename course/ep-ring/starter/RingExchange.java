package assignment;

import gradus.course.Exchange;
import gradus.course.SharedMemory;
import java.util.Arrays;

/** One rank's dispatch and combine. {@link Exchange} says what each must do. */
@SuppressWarnings("unused") // Until the TODOs are done.
public final class RingExchange implements Exchange {
    private final Layer layer;
    private final SharedMemory memory;
    private final Channel[] channels;

    public RingExchange(Layer layer, SharedMemory memory) {
        this.layer = layer;
        this.memory = memory;
        channels = new Channel[layer.ranks()];
        Arrays.setAll(channels, peer -> new Channel(memory, peer));
    }

    @Override
    public int dispatch(int tokens, Tokens mine, Tokens received) {
        // TODO: list the tokens for each rank, exchange the counts, and then the rows.
        return 0;
    }

    @Override
    public void combine(float[] results, float[] out) {
        // TODO: send each row back the way it came, and add up each token's.
    }
}
