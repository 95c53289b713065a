package gradus.ranks.launch;

import static org.assertj.core.api.Assertions.assertThat;

import gradus.core.matmul.CellKey;
import gradus.core.matmul.TwoSmallest;
import gradus.ranks.comm.Collectives;
import gradus.ranks.comm.Comm;
import gradus.ranks.comm.Request;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The same promises on every transport. Each test is a job of its own, on ranks that start once. */
@ParameterizedClass
@EnumSource(Rig.class)
class ConformanceTest {
    private static final int RANKS = 4;

    private final Rig rig;

    ConformanceTest(Rig rig) {
        this.rig = rig;
    }

    @ParameterizedTest
    @EnumSource(Check.class)
    void holds(Check check) {
        try (RankGroup<Comm> group = rig.open(RANKS, Rig.PATIENT)) {
            assertThat(check.runOn(group)).containsExactly("0:0/4", "1:1/4", "2:2/4", "3:3/4");
        }
    }

    @Test
    void eachJobHasItsOwnStateOnTheSameRanks() {
        double[] startup = new double[2];
        for (int job = 0; job < startup.length; job++) {
            try (RankGroup<Comm> group = rig.open(RANKS, Rig.PATIENT)) {
                Echo.verify(group);
                startup[job] = group.startupSeconds();
            }
        }
        assertThat(startup[1]).isPositive().isEqualTo(startup[0]);
    }

    @Test
    void buffersOutliveTheirRequestsUnderGarbageCollection() {
        try (RankGroup<Comm> group = rig.open(RANKS, Rig.PATIENT)) {
            List<Long> rightRounds = group.call("stress", world -> new Litter().rightRounds(world));
            assertThat(rightRounds).containsOnly((long) Litter.ROUNDS);
        }
    }

    /** A 2x3 by 3x5 product, so two ranks have no rows, with garbage made while the messages are under way. */
    static final class Litter {
        static final int ROUNDS = 1000;
        private static final float[] A = {1, 2, 3, -4, 5, -6};
        private static final float[] B = {1, 0, 2, 9, 1, 0, 1, -9, 0, 1, 1, 1, 0, 0, 1};

        byte[] garbage;

        long rightRounds(Comm world) {
            System.out.println("Nothing that a rank prints can reach the channel.");
            int row = world.rank() / 2;
            long right = 0;
            for (int round = 0; round < ROUNDS; round++) {
                float[] a = Arrays.copyOfRange(A, 3 * row, 3 * (row + world.rank() % 2));
                float[] b = world.rank() == 0 ? B.clone() : new float[B.length];
                Request moving = Collectives.startBroadcast(world, MemorySegment.ofArray(b), 0);
                garbage = new byte[100_000];
                moving.await();
                TwoSmallest mine = new TwoSmallest();
                for (int j = 0; a.length > 0 && j < 5; j++) {
                    mine.offer(a[0] * b[j] + a[1] * b[5 + j] + a[2] * b[10 + j], row * 5 + j);
                }
                TwoSmallest all = Collectives.allReduce(world, mine);
                right += all.firstKey() == CellKey.of(-53, 7) && all.secondKey() == CellKey.of(-36, 8) ? 1 : 0;
            }
            return right;
        }
    }
}
