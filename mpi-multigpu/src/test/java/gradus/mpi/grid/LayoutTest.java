package gradus.mpi.grid;

import static gradus.core.matmul.DistributedJob.COMPUTE;
import static gradus.core.matmul.DistributedJob.DISTRIBUTION;
import static gradus.core.matmul.DistributedJob.REDUCTION;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import gradus.core.SystemFiles;
import gradus.core.matmul.Shape;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The arithmetic of grids, cores, memory and phases, for machines that the tests do not have. */
class LayoutTest {

    @ParameterizedTest
    @CsvSource({"1000, 16, 4x4", "1000, 6, 3x2", "1000, 7, 7x1", "10x4000x5, 4, 1x4", "2x2x9, 7, 2x2", "1, 5, 1x1"})
    void theGridUsesTheMostRanksInTheSquarestBlocks(String size, int ranks, String expected) {
        Grid grid = Grid.squarest(Shape.parse(size), ranks);

        assertThat(grid).hasToString(expected);
        assertThat(IntStream.range(0, grid.size())
                        .map(rank -> grid.block(rank).cells())
                        .sum())
                .isEqualTo(grid.shape().m() * grid.shape().n());
    }

    /** Each rank is host:CPUs:usable cores. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            0:0-15:16 0:0-15:16           | 8 | 16 | 16
            0:0-1:2 0:0-1:2 0:0-1:2       | 1 | 2  | 2
            0:0:1 0:1:1                   | 1 | 2  | 2
            0:0-3,8-11:8 0:4-7,12-15:8    | 8 | 16 | 16
            0:0-63:4 0:0-63:4             | 2 | 4  | 4
            0:0-7:8 1:0-7:8 1:0-7:8       | 4 | 12 | 16
            """)
    void ranksShareOnlyTheCoresThatTheyHaveInCommon(String ranks, int threads, int cores, int coresAtMost) {
        HostInventory census = new HostInventory(Stream.of(ranks.split(" ", -1))
                .map(rank -> rank.split(":", -1))
                .map(rank -> new HostInventory.Entry(
                        Integer.parseInt(rank[0]), 1, SystemFiles.cpus(rank[1]), Integer.parseInt(rank[2]), 0, 0))
                .toList());

        assertThat(census.fairThreads()).isEqualTo(threads);
        assertThat(census.cores(threads)).isEqualTo(cores);
        assertThat(census.cores(1000)).isEqualTo(coresAtMost);
    }

    @Test
    void ranksOfOneHostOrOneJvmMustFitItTogether() {
        new HostInventory(List.of(rank(0, -1), rank(1, -1))).requireRoom("It", 80, 900);
        new HostInventory(List.of(rank(0, -1), rank(0, -2))).requireRoom("It", 80, 400);

        assertThatThrownBy(() -> new HostInventory(List.of(rank(0, -1), rank(0, -2))).requireRoom("It", 80, 900))
                .hasMessageContainingAll("needs 1,960 bytes", "host of rank 0 has 1,000 bytes");
        assertThatThrownBy(() -> new HostInventory(List.of(rank(0, -1), rank(0, -1))).requireRoom("It", 80, 400))
                .hasMessageContainingAll("needs 160 bytes", "Java heap");
    }

    @Test
    void phasesAreThoseOfTheRankThatReachedTheReductionLast() {
        PhaseTimes times = new PhaseTimes();
        times.add(List.of(Map.of(DISTRIBUTION, 1.0), Map.of(DISTRIBUTION, 2.0)));
        times.replaceRun(List.of(Map.of(COMPUTE, 99.0)));
        times.replaceRun(List.of(
                Map.of(DISTRIBUTION, 4.0, COMPUTE, 1.0, REDUCTION, 9.0),
                Map.of(DISTRIBUTION, 1.0, COMPUTE, 7.0, REDUCTION, 0.5)));

        assertThat(times.seconds().values()).containsExactly(0.0, 3.0, 7.0, 0.5, 0.0);
    }

    private static HostInventory.Entry rank(int host, long pid) {
        return new HostInventory.Entry(host, pid, SystemFiles.cpus("0"), 1, 1000, 100);
    }
}
