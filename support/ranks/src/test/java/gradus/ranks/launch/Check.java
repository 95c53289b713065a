package gradus.ranks.launch;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import gradus.core.matmul.CellKey;
import gradus.core.matmul.TwoSmallest;
import gradus.ranks.comm.Collectives;
import gradus.ranks.comm.Comm;
import gradus.ranks.comm.Request;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;

/** What a communicator promises, as code that runs on every rank, of any number, and throws if a promise is broken. */
enum Check {
    RING_OF_ARRAYS_AND_NATIVE_BUFFERS {
        @Override
        void run(Comm world) {
            // Around MPJ's eager limit and its piece size, in longs.
            for (int length : new int[] {0, 1, 1000, 16_385, 130_944, 500_001}) {
                MemorySegment sent = pattern(world.rank(), length);
                MemorySegment arrived = MemorySegment.ofArray(new long[length]);
                if (world.rank() % 2 == 1) {
                    sent = Arena.ofAuto().allocate(JAVA_LONG, length).copyFrom(sent);
                    arrived = Arena.ofAuto().allocate(JAVA_LONG, length);
                }
                Request receive = world.startReceive(arrived, previous(world), 1);
                world.send(sent, next(world), 1);
                receive.await();
                same(arrived, pattern(previous(world), length));
            }
        }
    },
    ORDER_WITHIN_A_TAG_AND_NOT_BETWEEN_TAGS {
        @Override
        void run(Comm world) {
            int[] lengths = {400_000, 3, 20_000, 0, 5};
            List<Request> sends = new ArrayList<>();
            for (int i = 0; i < lengths.length; i++) {
                sends.add(world.startSend(pattern(i, lengths[i]), next(world), 0));
            }
            sends.add(world.startSend(pattern(99, 2), next(world), Comm.MAX_TAG));
            same(receive(world, 2, Comm.MAX_TAG), pattern(99, 2));
            for (int i = 0; i < lengths.length; i++) {
                same(receive(world, lengths[i], 0), pattern(i, lengths[i]));
            }
            Request.all(sends).await();
        }
    },
    PROGRESS_DOES_NOT_WAIT_AND_ENDS_MESSAGES {
        @Override
        void run(Comm world) {
            MemorySegment arrived = blank(300_000);
            world.startReceive(arrived, previous(world), 2);
            world.progress();
            require(!world.isIdle(), "a receive ended before its send began");
            Collectives.barrier(world);
            world.startSend(pattern(7, 300_000), next(world), 2);
            while (!world.isIdle()) {
                world.progress();
                LockSupport.parkNanos(1000);
            }
            same(arrived, pattern(7, 300_000));
        }
    },
    BROADCASTS_FROM_EVERY_ROOT {
        @Override
        void run(Comm world) {
            for (int root = 0; root < world.size(); root++) {
                MemorySegment early = world.rank() == root ? pattern(root, 30_000) : blank(30_000);
                MemorySegment late = world.rank() == root ? pattern(-root, 77) : blank(77);
                Request moving = Collectives.startBroadcast(world, early, root);
                Collectives.broadcast(world, late, root);
                moving.await();
                same(early, pattern(root, 30_000));
                same(late, pattern(-root, 77));
            }
        }
    },
    GATHER_UNEVEN_PARTS {
        @Override
        void run(Comm world) {
            int root = world.size() / 2;
            MemorySegment mine = pattern(world.rank(), world.rank() * 11);
            List<MemorySegment> parts = IntStream.range(0, world.size())
                    .mapToObj(r -> blank(r * 11))
                    .toList();
            Collectives.gather(world, mine, parts::get, root);
            for (int rank = 0; world.rank() == root && rank < world.size(); rank++) {
                same(parts.get(rank), pattern(rank, rank * 11));
            }
        }
    },
    ALL_TO_ALL_WITH_EMPTY_PARTS {
        @Override
        void run(Comm world) {
            int me = world.rank();
            List<MemorySegment> in = IntStream.range(0, world.size())
                    .mapToObj(from -> blank((2 * from + me + 1) % 3 * 9000))
                    .toList();
            Collectives.startAllToAll(world, to -> pattern(me * 1000 + to, (2 * me + to + 1) % 3 * 9000), in::get)
                    .await();
            for (int from = 0; from < world.size(); from++) {
                same(in.get(from), pattern(from * 1000 + me, (2 * from + me + 1) % 3 * 9000));
            }
        }
    },
    KEYS_MERGE_UNSIGNED_AND_SKIP_EMPTY_RANKS {
        @Override
        void run(Comm world) {
            TwoSmallest mine = new TwoSmallest();
            if (world.rank() == world.size() - 1) {
                mine.offer(-1f, 9);
                mine.offer(2f, 8);
            }
            if (world.rank() == 0) {
                mine.offer(2f, 3);
                mine.offer(Float.NaN, 0);
            }
            TwoSmallest all = Collectives.allReduce(world, mine);
            require(all.firstKey() == CellKey.of(-1f, 9) && all.secondKey() == CellKey.of(2f, 3), "wrong minima");
        }
    },
    SUBGROUPS_RENUMBER_THEIR_RANKS {
        @Override
        void run(Comm world) {
            int[] alike = IntStream.iterate(world.size() - 1, rank -> rank >= 0, rank -> rank - 1)
                    .filter(rank -> rank % 2 == world.rank() % 2)
                    .toArray();
            long[] heard = Collectives.allGather(world.subgroup(alike), world.rank());
            require(Arrays.equals(heard, IntStream.of(alike).asLongStream().toArray()), "wrong members");
        }
    };

    abstract void run(Comm world);

    /** Each rank answers with its place on its host. */
    List<String> runOn(RankGroup<Comm> group) {
        return group.call(name(), world -> {
            run(world);
            return world.rank() + ":" + world.localRank() + "/" + world.localSize();
        });
    }

    static MemorySegment pattern(long seed, int longs) {
        long[] values = new long[longs];
        Arrays.setAll(values, i -> (seed + 1) * 0x9E3779B97F4A7C15L + i + 1);
        return MemorySegment.ofArray(values);
    }

    static MemorySegment blank(int longs) {
        return MemorySegment.ofArray(new long[longs]);
    }

    static void same(MemorySegment actual, MemorySegment expected) {
        require(actual.mismatch(expected) < 0, "wrong data from byte " + actual.mismatch(expected));
    }

    static void require(boolean condition, String complaint) {
        if (!condition) {
            throw new AssertionError(complaint);
        }
    }

    private static MemorySegment receive(Comm world, int longs, int tag) {
        MemorySegment data = blank(longs);
        world.receive(data, previous(world), tag);
        return data;
    }

    private static int next(Comm world) {
        return (world.rank() + 1) % world.size();
    }

    private static int previous(Comm world) {
        return Math.floorMod(world.rank() - 1, world.size());
    }
}
