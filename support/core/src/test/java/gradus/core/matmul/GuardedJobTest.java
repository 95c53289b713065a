package gradus.core.matmul;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import gradus.core.BadInputException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class GuardedJobTest {
    private static final Shape SHAPE = Shape.square(1);

    private final float[] a = {2}, b = {3}, c = {0};
    private final MatmulJob job = HostJob.of(SHAPE, (_, a, b, c) -> product(a, b, c));

    @Test
    void refusesEveryCallOfASecondThreadAndLeavesTheFirstUnharmed() throws Exception {
        CompletableFuture<Void> entered = new CompletableFuture<>(), mayLeave = new CompletableFuture<>();
        MatmulJob slow = HostJob.of(SHAPE, (_, a, b, c) -> {
            entered.complete(null);
            mayLeave.orTimeout(60, SECONDS).join();
            return product(a, b, c);
        });
        var first = CompletableFuture.supplyAsync(() -> slow.multiply(a, b, c), Thread.ofPlatform()::start);
        entered.get(60, SECONDS);
        float[] other = {7}, otherC = {0};
        for (Runnable call : List.<Runnable>of(
                () -> slow.multiply(other, other, otherC),
                () -> slow.load(other, other, otherC),
                slow::run,
                slow::fetch,
                slow::close)) {
            assertThatIllegalStateException().isThrownBy(call::run).withMessageContaining("Another thread");
        }
        mayLeave.complete(null);
        assertThat(first.get(60, SECONDS).first().value()).isEqualTo(6);
        assertThat(slow.multiply(other, other, otherC).first().value()).isEqualTo(49);
    }

    @Test
    void refusesToRunArraysThatAnotherThreadLoadedBetweenTheSteps() {
        job.load(a, b, c);
        onAnotherThread(() -> job.multiply(b, b, new float[1]));
        assertThatIllegalStateException().isThrownBy(job::run).withMessageContaining("Another thread has loaded");
        job.load(a, b, c);
        assertThat(job.run().first().value()).isEqualTo(6);
    }

    @Test
    void mayPassFromThreadToThreadBetweenSteps() {
        for (int round = 0; round < 2; round++) {
            job.load(a, b, c);
            onAnotherThread(job::run);
            job.fetch();
            onAnotherThread(() -> job.load(b, b, c));
            assertThat(job.run().first().value()).isEqualTo(9);
        }
    }

    @Test
    void refusesStepsOutOfOrder() {
        assertThatIllegalStateException().isThrownBy(job::run).withMessage("load comes before run");
        job.multiply(a, b, c);
        job.load(a, b, c);
        assertThatIllegalStateException().isThrownBy(job::fetch).withMessage("run comes before fetch");
    }

    @Test
    void aFailedRunLeavesNothingToFetch() {
        MatmulJob failing = HostJob.of(SHAPE, (_, a, b, c) -> product(a, b, c.length == (int) a[0] ? new float[0] : c));
        failing.multiply(a, b, c);
        a[0] = 1;
        assertThatThrownBy(failing::run).isInstanceOf(IndexOutOfBoundsException.class);
        assertThatIllegalStateException().isThrownBy(failing::fetch);
    }

    @Test
    void refusesUseAfterCloseButMayBeClosedTwice() {
        job.multiply(a, b, c);
        job.close();
        job.close();
        for (Runnable call :
                List.<Runnable>of(() -> job.multiply(a, b, c), () -> job.load(a, b, c), job::run, job::fetch)) {
            assertThatIllegalStateException().isThrownBy(call::run).withMessageContaining("closed");
        }
    }

    @Test
    void refusesAnOutputThatIsAnInputOrOfAnotherSize() {
        assertThatThrownBy(() -> job.multiply(a, b, a)).isInstanceOf(BadInputException.class);
        assertThatThrownBy(() -> job.load(a, b, b)).isInstanceOf(BadInputException.class);
        assertThatThrownBy(() -> job.multiply(a, b, new float[2])).isInstanceOf(BadInputException.class);
        assertThat(job.multiply(a, a, c).first().value()).isEqualTo(4);
    }

    private static Minima product(float[] a, float[] b, float[] c) {
        c[0] = a[0] * b[0];
        return Minima.ofKeys(CellKey.of(c[0], 0), CellKey.NONE, 1);
    }

    private static void onAnotherThread(Runnable call) {
        CompletableFuture.runAsync(call, Thread.ofPlatform()::start)
                .orTimeout(60, SECONDS)
                .join();
    }
}
