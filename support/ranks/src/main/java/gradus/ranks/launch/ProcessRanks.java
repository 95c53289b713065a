package gradus.ranks.launch;

import gradus.core.BadInputException;
import gradus.platform.ChildJvm;
import gradus.ranks.comm.Comm;
import gradus.ranks.internal.Link;
import gradus.ranks.internal.MailboxLink;
import java.time.Duration;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** Ranks as plain processes on this host, with no MPI. They bring their own way to move data in bulk. */
public final class ProcessRanks {
    /** A typing error must not start thousands of JVMs. */
    public static final int MOST = Transport.NATIVE.maxRanks();

    private ProcessRanks() {}

    /** Their communicator is a {@link MailboxLink}, which is good for barriers and little else. */
    public static RankGroup<Comm> open(int ranks, Duration timeout) {
        if (ranks > MOST) {
            throw new BadInputException("At most " + MOST + " ranks can be processes here, not " + ranks + ".");
        }
        return RankGroup.open(new Jvms(), ranks, timeout);
    }

    public static void main(String[] args) {
        JobFolder folder = JobFolder.of(args);
        int rank = Integer.parseInt(args[2]);
        Supplier<Link> join = () -> new MailboxLink(folder.path().resolve("mailboxes"), rank, folder.ranks());
        folder.exitAfter(folder.serve(rank, new ThreadGroup("rank-" + rank), join));
    }

    private record Jvms() implements RankLauncher {
        @Override
        public String description() {
            return "shared memory";
        }

        @Override
        public List<ProcessBuilder> processes(JobFolder folder) {
            return IntStream.range(0, folder.ranks())
                    .mapToObj(rank -> new ProcessBuilder(
                            ChildJvm.command(ProcessRanks.class, List.of(folder.path(), folder.ranks(), rank))))
                    .toList();
        }
    }
}
