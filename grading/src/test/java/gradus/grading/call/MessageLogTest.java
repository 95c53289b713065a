package gradus.grading.call;

import static org.assertj.core.api.Assertions.assertThat;

import gradus.course.Communicator;
import gradus.course.World;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Textbook patterns on 8 ranks, whose figures can be counted by hand. */
class MessageLogTest {
    private static final int RANKS = 8, SHARE = 256;

    @Test
    void aRingHasOnePartnerAndAStepForEachOtherRank() {
        assertThat(measure("bulk", MessageLogTest::ring)).containsExactly(56L, 56 * 1024L, 7L, 1L);
    }

    @Test
    void blockingBroadcastsMoveTheSameBytesInALongerChain() {
        List<Long> figures = measure("bulk", world -> {
            for (int owner = 0; owner < RANKS; owner++) {
                for (int other = 0; other < RANKS; other++) {
                    if (other != owner && world.rank() == owner) {
                        world.send(new float[SHARE], 0, SHARE, other);
                    } else if (other != owner && world.rank() == other) {
                        world.receive(new float[SHARE], 0, SHARE, owner);
                    }
                }
            }
        });

        assertThat(figures).startsWith(56L, 56 * 1024L).endsWith(7L);
        assertThat(figures.get(2)).isGreaterThan(3 * RANKS);
    }

    @Test
    void aTreeAfterTheRingIsCountedApart() {
        assertThat(measure("final", world -> {
                    ring(world);
                    for (int distance = 1; distance < RANKS && world.rank() % distance == 0; distance *= 2) {
                        if (world.rank() % (2 * distance) == 0) {
                            world.receive(new long[2], 0, 2, world.rank() + distance);
                        } else {
                            world.send(new long[2], 0, 2, world.rank() - distance);
                        }
                    }
                }))
                .containsExactly(7L, 7 * 16L, 3L, 3L);
    }

    @Test
    void oneRankReceivesOneMessageAtATimeEvenIfItPostsThemAll() {
        assertThat(measure("all", world -> {
                    if (world.rank() > 0) {
                        world.send(new int[1], 0, 1, 0);
                    } else {
                        IntStream.range(1, RANKS)
                                .mapToObj(other -> world.beginReceive(new int[1], 0, 1, other))
                                .toList()
                                .forEach(Communicator.Request::await);
                    }
                }))
                .containsExactly(7L, 28L, 7L, 7L);
    }

    private static void ring(Communicator world) {
        for (int step = 1; step < RANKS; step++) {
            var receive = world.beginReceive(new float[SHARE], 0, SHARE, Math.floorMod(world.rank() - 1, RANKS));
            world.send(new float[SHARE], 0, SHARE, (world.rank() + 1) % RANKS);
            receive.await();
        }
    }

    private static List<Long> measure(String which, Consumer<Communicator> program) {
        World world = new World(RANKS);
        MessageLog log = new MessageLog();
        List<Communicator> ranks = IntStream.range(0, RANKS)
                .mapToObj(world::communicator)
                .map(log::recording)
                .toList();
        world.run(rank -> program.accept(ranks.get(rank)));
        return log.measure(which);
    }
}
