package gradus.mpi.internal.matmul;

import static gradus.core.matmul.DistributedJob.COLLECTION;
import static gradus.core.matmul.DistributedJob.COMPUTE;
import static gradus.core.matmul.DistributedJob.DISTRIBUTION;
import static gradus.core.matmul.DistributedJob.START_UP;

import gradus.ranks.launch.RankGroup;
import java.util.List;

/** What a {@link RankJob} can ask of each {@link MatmulRank}, and the phase in which the rank begins it. */
enum Step {
    REPORT_IN(START_UP),
    PREPARE(START_UP),
    GENERATE(START_UP),
    RECEIVE_INPUTS(DISTRIBUTION),
    LOAD(DISTRIBUTION),
    RUN(COMPUTE),
    MULTIPLY(DISTRIBUTION),
    FETCH(COLLECTION),
    SEND_C(COLLECTION),
    POISON(Step.VERIFICATION),
    DIGEST(Step.VERIFICATION),
    GATHER(Step.VERIFICATION),
    TIMES(Step.VERIFICATION),
    RESCAN(Step.VERIFICATION);

    private static final String VERIFICATION = "verification";

    private final String phase;

    Step(String phase) {
        this.phase = phase;
    }

    /** Asks every rank, and then holds the caller's side of the conversation. */
    <T> List<T> call(RankGroup group, RankGroup.Conversation<T> conversation) {
        return group.call(phase, (rank, channel) -> {
            channel.writeText(name());
            return conversation.with(rank, channel);
        });
    }
}
