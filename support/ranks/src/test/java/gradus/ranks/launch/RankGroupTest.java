package gradus.ranks.launch;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import gradus.core.BadInputException;
import gradus.ranks.comm.Comm;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class RankGroupTest {

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 7})
    void anyRankCountConforms(int ranks) {
        try (RankGroup<Comm> group = Rig.THREADS.open(ranks, Rig.PATIENT)) {
            for (Check check : Check.values()) {
                assertThat(check.runOn(group)).hasSize(ranks);
            }
        }
    }

    @Test
    void manyRanksShareTwoCores() {
        try (RankGroup<Comm> group = Rig.THREADS.open(160, Rig.PATIENT)) {
            assertThat(Check.SUBGROUPS_RENUMBER_THEIR_RANKS.runOn(group)).endsWith("159:159/160");
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"MPJ", "OPEN_MPI"})
    void twoJobsRunAtOnce(Rig rig) {
        RankLauncher launcher = rig.launcher();
        List<CompletableFuture<RankGroup<Comm>>> starting = Stream.generate(() -> CompletableFuture.supplyAsync(
                        () -> RankGroup.open(launcher, 2, Rig.PATIENT), Thread::startVirtualThread))
                .limit(2)
                .toList();
        try (RankGroup<Comm> one = starting.getFirst().join();
                RankGroup<Comm> other = starting.getLast().join()) {
            Check ring = Check.RING_OF_ARRAYS_AND_NATIVE_BUFFERS;
            CompletableFuture<List<String>> meanwhile = CompletableFuture.supplyAsync(() -> ring.runOn(one));
            assertThat(ring.runOn(other)).containsExactly("0:0/2", "1:1/2").isEqualTo(meanwhile.join());
        }
    }

    @Test
    void aMessageMayExceedTwoGibibytes() {
        assumeTrue(Boolean.getBoolean("giant"), "fills 4 GB of memory, so it runs only with -Dgiant=true");
        RankLauncher launcher = new NativeLauncher(Rig.OPEN_MPI.mpi());
        try (RankGroup<Comm> group = RankGroup.open(launcher, 2, Rig.PATIENT)) {
            List<Long> wrongMarks = group.call("send", Giant::wrongMarks);
            assertThat(wrongMarks).containsOnly(0L);
        }
    }

    @Test
    void anEqualCallIsSerializedOnceWhileItIsRecent() {
        int calls = 120; // Many more than a rank remembers.
        try (RankGroup<Comm> group = Rig.THREADS.open(1, Rig.PATIENT)) {
            for (int first = 0; first < calls; first += 3) {
                for (int repeat = 0; repeat < 9; repeat++) {
                    int number = first + repeat % 3;
                    assertThat(group.call("count", new Counted(number))).containsExactly(number);
                }
            }
        }
        assertThat(Counted.SERIALIZED).hasValue(calls);
    }

    private record Counted(int number) implements RankCall<Comm, Integer> {
        static final AtomicInteger SERIALIZED = new AtomicInteger();

        @Override
        public Integer on(Comm world) {
            return number;
        }

        private Object writeReplace() {
            SERIALIZED.incrementAndGet();
            return this;
        }
    }

    @Test
    void stateIsKeptByRankAndClosedWithTheJob(@TempDir Path folder) {
        String marks = folder.toString();
        try (RankGroup<Comm> world = Rig.THREADS.open(3, Rig.PATIENT)) {
            RankGroup<int[]> sums = world.create("start-up", comm -> new int[] {100 * comm.rank()});
            world.range(1, 2)
                    .<AutoCloseable>create(
                            "start-up", comm -> () -> Files.createFile(Path.of(marks, "closed-" + comm.rank())));
            RankCall<int[], Integer> increment = sum -> ++sum[0];
            assertThat(sums.call("add", increment)).containsExactly(1, 101, 201);
            assertThat(sums.range(2, 1).call("add", increment)).containsExactly(202);
            assertThat(sums.<Integer>callEach("add", rank -> sum -> sum[0] + rank))
                    .containsExactly(1, 102, 204);
            assertThat(folder).isEmptyDirectory();
        }
        assertThat(folder.toFile().list()).containsExactlyInAnyOrder("closed-1", "closed-2");
    }

    @Test
    void aRequestThatCannotTravelOrMemoryOfAnotherLengthIsAnError() {
        Object local = new Object();
        try (RankGroup<Comm> world = Rig.THREADS.open(1, Rig.PATIENT)) {
            assertThatThrownBy(() -> world.call("hash", _ -> local.hashCode()))
                    .hasMessageContaining("NotSerializableException");
        }
        try (RankGroup<Comm> world = Rig.THREADS.open(1, Rig.PATIENT)) {
            assertThatThrownBy(() ->
                            world.receive("fetch", _ -> Stream.of(Check.blank(3)), _ -> Stream.of(Check.blank(2))))
                    .hasMessageContaining("sent more memory");
        }
    }

    @Test
    void transportsAreChosenByNameOrByMerit() {
        assertThat(Transport.named("mpj-tcp")).isEqualTo(Transport.MPJ_TCP);
        assertThatThrownBy(() -> Transport.named("tcp"))
                .isInstanceOf(BadInputException.class)
                .hasMessageContaining("Choose from threads, mpj, mpj-tcp, native.");
        assertThat(Transport.best()).isNotEqualTo(Transport.MPJ_TCP);
        assertThat(Transport.best().obstacle()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(ints = {-1, 0, 1_000_000})
    void absurdRankCountsAreRefused(int ranks) {
        assertThatThrownBy(() -> RankGroup.open(Transport.NATIVE, ranks, Rig.PATIENT))
                .isInstanceOf(BadInputException.class)
                .hasMessageContaining("not " + ranks);
    }

    static final class Giant {
        static final long BYTES = (1L << 31) + 4096 + Long.BYTES;

        static long wrongMarks(Comm world) {
            try (Arena arena = Arena.ofShared()) {
                MemorySegment data = arena.allocate(BYTES, Long.BYTES);
                if (world.rank() == 0) {
                    for (long at = 0; at < BYTES; at += 4096) {
                        data.set(JAVA_LONG, at, ~at);
                    }
                    world.send(data, 1, 0);
                } else {
                    world.receive(data, 0, 0);
                }
                long wrong = 0;
                for (long at = 0; at < BYTES; at += 4096) {
                    wrong += data.get(JAVA_LONG, at) == ~at ? 0 : 1;
                }
                return wrong;
            }
        }
    }
}
