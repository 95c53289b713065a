package gradus.platform;

import static org.assertj.core.api.Assertions.assertThat;

import gradus.platform.ChildOutput.Answer;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;

@DisabledOnOs(value = OS.WINDOWS, disabledReason = "the children are shell scripts")
class ChildProcessTest {
    private static final Duration AMPLE = Duration.ofMinutes(1);

    @Test
    void theReplyIsFoundAmongOtherOutputOfWhichTheTailIsKept() throws Exception {
        try (ChildProcess child =
                shell("read mark text; seq 1000; printf 'no line end\\033'; echo \"$mark$text back\"")) {
            child.request("there and", 100, 10_000);
            assertThat(((Answer) child.output().next(AMPLE)).text()).isEqualTo("there and back");
            assertThat(child.output().next(AMPLE)).isInstanceOf(ChildOutput.End.class);
            assertThat(child.output().takeLastLines(3)).containsExactly("999", "1000", "no line end");
        }
    }

    @Test
    void aFloodIsCutOffAndSilenceIsNotAnEnd() throws Exception {
        try (ChildProcess child = shell("read _; yes")) {
            assertThat(child.output().next(Duration.ofMillis(10))).isInstanceOf(ChildOutput.Silence.class);
            child.request("", 100, 10_000);
            assertThat(child.output().next(AMPLE)).isInstanceOf(ChildOutput.Flood.class);
        }
    }

    @Test
    void closingKillsWhatTheChildStartedEvenIfTheChildLeavesFirst() throws Exception {
        List<ProcessHandle> tree;
        try (ChildProcess child = shell("read mark _; sleep 600 & echo $mark; wait")) {
            child.request("", 100, 100);
            child.output().next(AMPLE);
            tree = child.tree();
        }
        assertThat(tree).hasSize(2);
        // An orphan may stay a zombie for a while, and then has no command.
        Backoff.spinUntil(() -> tree.getLast().info().command().isEmpty(), AMPLE.toNanos());
        assertThat(tree).allMatch(process -> process.info().command().isEmpty());
    }

    @Test
    void aToolSucceedsOnlyWithStatusZero() {
        assertThat(ChildProcess.succeeds(List.of("true"))).isTrue();
        assertThat(ChildProcess.succeeds(List.of("false"))).isFalse();
        assertThat(ChildProcess.succeeds(List.of("/no/such/tool"))).isFalse();
    }

    private static ChildProcess shell(String script) throws IOException {
        return new ChildProcess(new ProcessBuilder("sh", "-c", script), AMPLE);
    }
}
