package gradus.grading.mpj;

import gradus.grading.child.StudentCode;
import gradus.grading.instrument.Instrumenter;
import gradus.ranks.launch.MpjInstallation;
import java.lang.classfile.ClassFile;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;

/** One rank of MPJ Express's multicore device: a thread, and its own copies of MPJ's classes and of the submission's. */
final class MpjRank {
    final int number;
    final RankHooks hooks;
    final Thread thread;
    final StudentCode code;

    private final ClassLoader mpi;
    private final BlockingQueue<Runnable> jobs = new LinkedBlockingQueue<>();
    private volatile boolean ended;

    /** What a rank does. */
    @FunctionalInterface
    interface Job {
        void run(MpjRank rank) throws Throwable;
    }

    /** @param device the loader that all ranks share */
    MpjRank(int number, MpjInstallation mpj, ClassLoader device, Path classes, boolean counting)
            throws ReflectiveOperationException {
        this.number = number;
        hooks = RankHooks.install(number);
        mpi = mpj.rankLoader(device);
        List<Class<?>> provided = new ArrayList<>(List.of(RankHooks.class));
        for (String name : MpjApi.CLASSES) {
            provided.add(mpi.loadClass(name));
        }
        ClassFile classFile = Instrumenter.classFileFor(classes, mpi);
        code = new StudentCode(classes, provided, hooks.rewriter(classFile, counting));
        thread = Thread.ofPlatform()
                .daemon()
                .group(MpjInstallation.rankGroup(device, number))
                .name("rank " + number)
                .unstarted(this::serve);
        thread.start();
    }

    CompletableFuture<Void> start(Job job) {
        CompletableFuture<Void> done = new CompletableFuture<>();
        jobs.add(() -> {
            try {
                job.run(this);
                done.complete(null);
            } catch (Throwable thrown) {
                done.completeExceptionally(thrown);
            }
        });
        return done;
    }

    /** {@code MPI.Init}, which returns once all ranks have called it. */
    void init(int size) throws ReflectiveOperationException {
        Object arguments = new String[] {Integer.toString(number), Integer.toString(size), "smpdev"};
        mpi.loadClass("mpi.MPI").getMethod("Init", String[].class).invoke(null, arguments);
    }

    /** A message that was sent to this rank and never received, in words. */
    Optional<String> unreceived() throws ReflectiveOperationException {
        Object world = mpi.loadClass("mpi.MPI").getField("COMM_WORLD").get(null);
        Object status =
                world.getClass().getMethod("Iprobe", int.class, int.class).invoke(world, MpjCall.ANY, MpjCall.ANY);
        if (status == null) {
            return Optional.empty();
        }
        return Optional.of("Rank " + number + " never received the message with tag "
                + status.getClass().getField("tag").get(status) + " that rank "
                + status.getClass().getField("source").get(status) + " sent to it.");
    }

    /** Whether it has started threads that are still alive. */
    boolean hasHelpers() {
        return thread.getThreadGroup().activeCount() > 1;
    }

    /** MPJ's waits end with an exception when their thread is interrupted. */
    void end() {
        ended = true;
        thread.interrupt();
    }

    private void serve() {
        while (!ended) {
            try {
                jobs.take().run();
            } catch (InterruptedException e) {
                // By end, or left over from the submission. The loop's test tells which.
            }
        }
    }
}
