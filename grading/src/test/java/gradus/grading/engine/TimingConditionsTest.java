package gradus.grading.engine;

import static gradus.grading.engine.Fixture.write;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TimingConditionsTest {
    @TempDir
    Path root;

    @Test
    void aQuotaOfVersionTwoCountsOnAnyGroupAbove() {
        write(root, "proc/self/cgroup", "0::/jobs/grader\n");
        write(root, "sys/fs/cgroup/jobs/grader/cpu.max", "max 100000\n");
        assertThat(new TimingConditions(root, 2).obstacle(2)).isEmpty();

        write(root, "sys/fs/cgroup/jobs/cpu.max", "150000 100000\n");
        assertThat(new TimingConditions(root, 2).obstacle(1)).isEmpty();
        assertThat(new TimingConditions(root, 2).obstacle(2))
                .hasValue("a CPU quota holds this machine to 1.5 cores, and the timing needs 2");
    }

    @Test
    void aQuotaOfVersionOneCountsWhereAContainerMountsIt() {
        write(root, "proc/self/cgroup", "3:cpuset:/\n2:cpu,cpuacct:/docker/0a1b\n");
        write(root, "sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n");
        write(root, "sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1\n");
        assertThat(new TimingConditions(root, 1).obstacle(1)).isEmpty();

        write(root, "sys/fs/cgroup/cpu/cpu.cfs_quota_us", "50000\n");
        assertThat(new TimingConditions(root, 1).obstacle(1)).get().asString().contains("0.50 cores");
    }

    @Test
    void wholeCoresComeBeforeTheirSecondThreads() {
        write(root, "proc/self/status", "Name:\tjava\nCpus_allowed_list:\t0-2,3\n");
        for (int core = 0; core < 4; core++) {
            write(
                    root,
                    "sys/devices/system/cpu/cpu" + core + "/topology/thread_siblings_list",
                    core < 2 ? "0-1\n" : "2-3\n");
        }

        assertThat(new TimingConditions(root, 4).others().usableCores()).containsExactly(2, 0, 3, 1);
    }

    @Test
    void busyTimeHasStolenTimeButNoIdleTime() {
        write(
                root,
                "proc/stat",
                "cpu  9 9 9 9 9 9 9 9 0 0\ncpu0 100 0 50 7000 300 0 0 50 0 0\ncpu1 999 0 0 0 0 0 0 0 0 0\nctxt 5\n");

        assertThat(new TimingConditions(root, 2).others().busySeconds(List.of(0)))
                .hasValue(2);
    }
}
