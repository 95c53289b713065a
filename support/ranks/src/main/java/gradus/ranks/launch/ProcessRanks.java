package gradus.ranks.launch;

import gradus.core.BadInputException;
import gradus.ranks.comm.Comm;
import gradus.ranks.internal.Link;
import gradus.ranks.internal.MailboxLink;
import java.time.Duration;
import java.util.Map;
import java.util.function.Supplier;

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
        return RankGroup.open(new JvmLauncher("shared memory", ProcessRanks.class, false, Map.of()), ranks, timeout);
    }

    public static void main(String[] args) {
        JobFolder folder = JobFolder.of(args);
        int rank = Integer.parseInt(args[2]);
        Supplier<Link> join = () -> new MailboxLink(folder.path().resolve("mailboxes"), rank, folder.ranks());
        folder.exitAfter(folder.serve(rank, join));
    }
}
