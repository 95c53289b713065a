package gradus.simulator;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import gradus.core.RunFailedException;
import gradus.core.UnavailableException;
import gradus.gpu.Dim3;
import gradus.gpu.Gpu;
import gradus.gpu.Kernel;
import gradus.gpu.KernelSource;
import gradus.gpu.Simulator;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Every kernel of faulty.cu is stopped, with the kind of its fault, the line and the thread. */
class FaultyKernelsTest {
    private static final String FILE = "faulty.cu";

    Kernel kernel(Gpu gpu, String name) {
        return gpu.kernel(FILE, name);
    }

    @BeforeEach
    void giveUpEarly() {
        Simulator.get().limitSteps(600_000, Simulator.LAUNCH_STEPS);
    }

    @AfterEach
    void restoreTheLimit() {
        Simulator.get().limitSteps(Simulator.BLOCK_STEPS, Simulator.LAUNCH_STEPS);
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
            readsPastTheEnd                    | out of bounds      | thread 58 of block 3 reads 4 bytes at byte 1,000 of the input
            writesPastTheEnd                   | out of bounds      | thread 58 of block 3 writes 4 bytes at byte 1,000 of the output
            readsBeforeTheStart                | out of bounds      | thread 0 of block 0 reads 4 bytes at byte -4 of the input
            overrunsInAHelper                  | out of bounds      | thread 61 of block 1
            overrunsIntoTheNextSharedArray     | out of bounds      | thread 63 of block 0 writes 4 bytes at byte 256 of the shared variable first
            forgetsDynamicSharedBytes          | out of bounds      | the dynamic shared memory, which has 0 bytes
            overrunsALocalArray                | out of bounds      | thread 8 of block 0 reads 4 bytes at byte 32 of the thread's local arrays
            followsANullPointer                | out of bounds      | thread 7 of block 0 reads 4 bytes at a null pointer
            misalignsAVector                   | misaligned         | thread 1 of block 0 reads 16 bytes at byte 24
            misalignsAPaddedRow                | misaligned         | of the shared variable tile
            leavesTheEdgeOfATileUnwritten      | uninitialised read | thread 0 of block 3 writes to global memory
            neverClearsItsBins                 | uninitialised read | no thread had written yet
            neverWaitsForItsCopy               | uninitialised read | cp.async was still filling
            shufflesFromLanesThatReturned      | uninitialised read | took no part in the shuffle
            readsBeforeAllHaveWritten          | race between warps | A __syncthreads() is missing
            overwritesBeforeAllHaveRead        | race between warps | A __syncthreads() is missing
            readsBinsBeforeAllHaveCounted      | race between warps | A __syncthreads() is missing
            countsWithoutAnAtomic              | race between warps | use an atomic
            trustsLockstep                     | race between lanes | __syncwarp()
            exchangesWithoutSyncwarp           | race between lanes | thread 0 of block 0 reads byte 4 of the shared variable slots, which thread 1
            returnsBeforeTheBarrier            | only some threads  | thread 58 of block 3 has ended without reaching it
            waitsInsideABranch                 | only some threads  | thread 32 of block 0 waits at another one
            shufflesWithLanesThatWaitElsewhere | only some threads  | thread 16 of block 0, which its mask names
            forgetsItsBlock                    | between blocks     | thread 0 of block 1 writes byte 0 of the output, which thread 0 of block 0 wrote
            sumsAcrossBlocksWithoutAnAtomic    | between blocks     | use an atomic
            clearsATotalThatOtherBlocksAddTo   | between blocks     | thread 0 of block 1 updates byte 0
            shiftsInPlace                      | between blocks     | which thread 63 of block 0 read
            scansInPlaceWithOneBarrier         | race between warps | A __syncthreads() is missing
            waitsInsideAGridStrideLoop         | only some threads  | thread 58 of block 3 has ended without reaching it
            countsDownWithoutASign             | endless loop       | is still in this loop
            stepsOverItsEnd                    | endless loop       | 600,000 warp instructions
            waitsForAFlagThatNobodyRaises      | endless loop       | is still in this loop
            failsAnAssertion                   | trap               | thread 58 of block 3 fails assert(id() < n)
            """)
    void isNamedWithItsLine(String name, String kind, String detail) {
        assertThat(failure(name))
                .isInstanceOf(RunFailedException.class)
                .hasMessageContainingAll("stopped the kernel " + name, kind, detail)
                .hasMessageFindingMatch(markedLine(name) + "\\D");
    }

    @Test
    void anInstructionThatIsMissingIsRefusedByName() {
        assertThat(failure("needsATexture"))
                .isInstanceOf(UnavailableException.class)
                .hasMessageContainingAll("lacks the instruction tex.1d.v4.f32.s32", markedLine("needsATexture"));
    }

    private Throwable failure(String name) {
        Gpu gpu = Kernels.simulatedGpu();
        Kernel kernel = kernel(gpu, name);
        return catchThrowable(() -> Kernels.run(gpu, kernel, Dim3.of(4), Dim3.of(64), new float[250]));
    }

    private static String markedLine(String name) {
        List<String> lines = KernelSource.load(FILE).text().lines().toList();
        int index = IntStream.range(0, lines.size())
                .filter(i -> lines.get(i).endsWith("FAULT " + name))
                .findFirst()
                .orElseThrow();
        return "at " + FILE + ":" + (index + 1);
    }
}
