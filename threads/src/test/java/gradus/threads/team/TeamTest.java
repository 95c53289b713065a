package gradus.threads.team;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import gradus.core.RunFailedException;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TeamTest {

    @ParameterizedTest
    @ValueSource(ints = {0, 2})
    void aWorkerThatThrowsFailsTheRunAndLeavesTheTeamUsable(int culprit) {
        try (Team team = new Team(3)) {
            assertThatThrownBy(() -> team.run(worker -> {
                        if (worker == culprit) {
                            throw new StackOverflowError("on purpose");
                        }
                        team.barrier();
                    }))
                    .isInstanceOf(RunFailedException.class)
                    .hasMessageContainingAll("Worker " + culprit, "on purpose");
            Queue<Integer> ran = new ConcurrentLinkedQueue<>();
            team.run(worker -> {
                team.barrier();
                ran.add(worker);
            });
            assertThat(ran).containsExactlyInAnyOrder(0, 1, 2);
        }
    }

    @Test
    void theBarrierShowsEveryWorkerWhatTheOthersWroteBeforeIt() {
        int[] cells = new int[3];
        try (Team team = new Team(cells.length)) {
            team.run(worker -> {
                for (int round = 1; round <= 200; round++) {
                    cells[worker] = round;
                    team.barrier();
                    assertThat(cells).containsOnly(round);
                    team.barrier();
                }
            });
        }
    }

    @Test
    void closeEndsTheThreads() {
        Thread[] members = new Thread[4];
        Team team = new Team(members.length);
        team.run(worker -> members[worker] = Thread.currentThread());
        team.close();
        assertThat(members).doesNotHaveDuplicates().filteredOn(Thread::isAlive).containsExactly(Thread.currentThread());
        assertThatIllegalStateException().isThrownBy(() -> team.run(_ -> {}));
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 3, 5000})
    void everyTaskIsDoneOnceEvenIfSomeWorkersNeverCome(int tasks) {
        TaskCounters shares = new TaskCounters(5);
        shares.deal(tasks);
        Queue<Integer> done = new ConcurrentLinkedQueue<>();
        try (Team team = new Team(3)) {
            team.run(worker -> IntStream.generate(() -> shares.claim(worker))
                    .takeWhile(task -> task != TaskCounters.NONE)
                    .forEach(done::add));
        }
        List<Integer> all = IntStream.range(0, tasks).boxed().toList();
        assertThat(done.stream().sorted().toList()).isEqualTo(all);
    }
}
