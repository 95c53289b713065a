package gradus.grading.mpj;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import gradus.grading.child.ChildLoop.Mishap;
import gradus.ranks.launch.MpjInstallation;
import java.io.File;
import java.io.IOException;
import java.io.PrintStream;
import java.lang.invoke.MethodType;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.spi.ToolProvider;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Small programs on three ranks of the real MPJ Express, in this process. */
class MpjWorldTest {
    private final PrintStream errors = System.err;

    @TempDir
    Path folder;

    @BeforeEach
    void needsMpj() {
        assumeTrue(MpjInstallation.find().isPresent() || "true".equals(System.getenv("CI")), "no MPJ Express");
        System.setErr(MpjErrors.withoutMpj(errors));
    }

    @AfterEach
    void restoreErrors() {
        System.setErr(errors);
    }

    /** The calls are on line 3. */
    private MpjWorld world(String calls) throws Exception {
        Path source = Files.writeString(folder.resolve("Calls.java"), """
                import mpi.*; import static mpi.MPI.*; class Calls { static void run() { Intracomm w = COMM_WORLD;
                int r = w.Rank(), right = (r + 1) % 3, left = (r + 2) % 3; int[] x = {r, r, r, r, r, r}, y = new int[6];
                """ + calls + "}}");
        String jar = MpjInstallation.find().orElseThrow().jars().getFirst().toString();
        assertThat(ToolProvider.findFirst("javac")
                        .orElseThrow()
                        .run(System.out, System.err, "-proc:none", "-cp", jar, source.toString()))
                .isZero();
        return new MpjWorld(3, folder, false);
    }

    private static void run(MpjWorld world) throws InterruptedException {
        world.run(
                0,
                rank -> rank.code
                        .staticMethod("Calls", "run", MethodType.methodType(void.class))
                        .orElseThrow()
                        .invoke());
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            w.Send(x, 0, 1, INT, right, 7);                          | Every rank sends first | rank 2 waits at Calls.java:3, in Send to rank 0 with tag 7
            if (r == 0) w.Bcast(x, 0, 1, INT, 0);                    | must call a collective | rank 1 has returned
            w.Bcast(x, 0, 1, INT, r);                                | with the same root     | rank 1 waits at Calls.java:3, in Bcast with root 1
            w.Sendrecv(x, 0, 1, INT, right, 1, y, 0, 1, INT, left, 2); | No send meets        | in Sendrecv to rank 1 with tag 1 and from rank 2 with tag 2
            w.Irecv(x, 0, 1, INT, left, 3).Wait();                   | No send meets          | rank 0 waits at Calls.java:3, in Wait
            if (r == 0) w.Probe(1, ANY_TAG);                         | A rank has returned    | in Probe from rank 1 with any tag
            if (r == 0) Request.Waitany(new Request[] {w.Irecv(x, 0, 1, INT, 1, 3)}); | A rank has returned | in Waitany
            if (r == 0) while (w.Iprobe(1, 4) == null) if (Thread.interrupted()) return; | A rank has returned | in Iprobe from rank 1 with tag 4
            """)
    void aDeadlockHasItsCauseAndItsLines(String calls, String cause, String line) throws Exception {
        try (MpjWorld world = world(calls)) {
            assertThatThrownBy(() -> run(world))
                    .isInstanceOf(Mishap.class)
                    .hasMessageContainingAll("Deadlock.", cause, line);
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            if (r == 0) w.Recv(x, 0, 1, INT, 1, 7); if (r == 1) w.Send(x, 0, 6, INT, 0, 7); | longer than the count of its receive
            w.Bcast(r == 2 ? null : x, 0, 1, INT, 0);   | Rank 2 failed in Bcast with root 0. An array is null
            w.Bcast(x, 0, 1, FLOAT, 0);                 | not of the datatype
            if (r == 2) w.Send(x, 0, 1, INT, 3, 7);     | Rank 2 failed in Send to rank 3 with tag 7. There is no such rank
            x[r == 1 ? 9 : 0]++; w.Barrier();           | Rank 1 threw ArrayIndexOutOfBoundsException
            """)
    void anExceptionIsPutInWords(String calls, String words) throws Exception {
        try (MpjWorld world = world(calls)) {
            assertThatThrownBy(() -> run(world)).hasMessageContainingAll(words, "at Calls.java:3");
        }
    }

    /** The others wait, probe or poll for rank 0, which is slow but not stuck. */
    @Test
    void everyStyleOfCallRunsAndOpensNoSocket() throws Exception {
        List<String> before = sockets();
        try (MpjWorld world = world("""
                for (long start = System.nanoTime(); r == 0 && System.nanoTime() - start < 300_000_000;) {}
                if (r == 0) { w.Send(x, 0, 1, INT, 1, 0); w.Send(x, 0, 1, INT, 2, 0); }
                if (r == 1) w.Recv(y, 0, w.Probe(0, 0).Get_count(INT), INT, 0, 0);
                if (r == 2) for (Request one = w.Irecv(y, 0, 1, INT, 0, 0); one.Test() == null;) {}
                Request.Waitall(new Request[] {w.Irecv(y, 0, 1, INT, left, 1), w.Isend(x, 0, 1, INT, right, 1)});
                if (y[0] != left) throw new Error();
                Datatype spaced = Datatype.Vector(2, 1, 4, INT); spaced.Commit();
                try { w.Bcast(x, 0, 1, spaced, 2); } catch (MPIException e) { throw new Error(e); }
                if (x[4] != 2 || x[1] != r) throw new Error();
                w.Allreduce(x, 0, y, 0, 1, INT, new Op(new User_function() {
                    public void Call(Object in, int from, Object out, int to, int count, Datatype type) {
                        ((int[]) out)[to] += ((int[]) in)[from]; }}, true));
                if (y[0] != 6) throw new Error();
                w.Split(r % 2, r).Barrier();
                w.Create_cart(new int[] {3}, new boolean[] {true}, false).Barrier();
                """)) {
            run(world);

            assertThat(before).containsAll(sockets());
        }
    }

    @Test
    void aMessageThatNobodyReceivedIsFound() throws Exception {
        try (MpjWorld world = world("if (r == 2) w.Isend(x, 0, 1, INT, 0, 7);")) {
            run(world);
            String[] found = new String[3];
            world.run(0, rank -> found[rank.number] = rank.unreceived().orElse(""));

            assertThat(found)
                    .containsExactly("Rank 0 never received the message with tag 7 that rank 2 sent to it.", "", "");
        }
    }

    /** Those of this process, on Linux. */
    private static List<String> sockets() throws IOException {
        List<String> sockets = new ArrayList<>();
        File[] open = new File("/proc/self/fd").listFiles();
        for (File file : open == null ? new File[0] : open) {
            try {
                sockets.add(Files.readSymbolicLink(file.toPath()).toString());
            } catch (NoSuchFileException closed) {
                // Such as the one that listed the folder.
            }
        }
        return sockets.stream().filter(name -> name.startsWith("socket:")).toList();
    }
}
