package gradus.ranks.launch;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import gradus.core.RunFailedException;
import gradus.ranks.launch.Heartbeat.Report;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Rank 1 has waited an hour for rank 0, which was computing and has just finished. */
class FailureDetectorTest {
    private final FailureDetector detector = new FailureDetector(2, () -> "");
    private final Report waiting =
            new Report("reduction", 0, Duration.ofHours(1).toNanos(), null);

    @BeforeEach
    void rankZeroFinishes() {
        detector.begin("compute", 0, 2);
        detector.heard(1, waiting);
        detector.finished(0);
    }

    @Test
    void theLastMessageOfAFinishedRankIsGivenTimeToArrive() {
        CompletableFuture.delayedExecutor(200, MILLISECONDS).execute(() -> detector.finished(1));
        assertThatCode(() -> detector.await(Duration.ofMinutes(1))).doesNotThrowAnyException();
    }

    @Test
    void aFinishedRankIsBlamedIfTheWaitGoesOn() throws InterruptedException {
        Thread heartbeat = Thread.ofPlatform().daemon().start(() -> {
            while (detector.isHealthy()) {
                detector.heard(1, waiting);
                Mishap.sleep(Duration.ofMillis(10));
            }
        });
        try {
            assertThatThrownBy(() -> detector.await(Duration.ofMillis(800)))
                    .isInstanceOf(RunFailedException.class)
                    .hasMessage("Rank 0 finished in phase 'compute', but rank 1 has waited for it for 0.8 s.");
        } finally {
            detector.abandon(new RunFailedException("The test is over."));
            heartbeat.join();
        }
    }
}
