package gradus.epcomm;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class StreamingTest {
    private static final long MORE_THAN_ANY_CACHE = 1L << 36;

    @Test
    void onlyLargeDispatchesOfManyRanksAreStreamed() {
        EpConfig two = Base.config().build(), four = Base.config().ranks(4).build();

        assertThat(four.paysToStream(MORE_THAN_ANY_CACHE)).isTrue();
        assertThat(four.paysToStream(1 << 20)).isFalse();
        assertThat(two.paysToStream(MORE_THAN_ANY_CACHE)).isFalse();
    }
}
