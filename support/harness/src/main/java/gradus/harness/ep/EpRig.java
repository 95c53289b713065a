package gradus.harness.ep;

import gradus.core.Variant.Role;
import gradus.core.ep.Arrivals;
import gradus.core.ep.Batch;
import gradus.core.ep.EpJob;
import gradus.core.ep.EpOptions;
import gradus.core.ep.Rows;
import gradus.core.ep.layer.Links;
import gradus.formats.batch.ResultFolder;
import gradus.harness.Doubt;
import gradus.harness.WrongResultException;
import java.lang.foreign.Arena;
import java.util.List;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import java.util.zip.CRC32C;

/** A job with its batch and its output, which the checked round and the timed ones share. */
public final class EpRig {
    /** Every byte of the output before a checked round. Two of them make a NaN that no rounding gives. */
    static final byte POISON = -1;

    private final EpJob job;
    private final boolean computes;
    private final Batch batch;
    private final List<Rows> out;
    private final LayerCheck check;
    private final List<Long> inputHash;
    private List<Long> verifiedHash = List.of();

    public EpRig(EpJob job, Role role, Batch batch, EpOptions options, Arena arena) {
        this.job = job;
        this.batch = batch;
        computes = role != Role.YARDSTICK;
        out = batch.allocateOutput(arena);
        check = new LayerCheck(batch, job instanceof Links.Counter ? options : options.withOneHop());
        inputHash = hash(batch.tokens());
    }

    /** Loads the batch, takes one round step by step, and checks what the ranks received and the output. */
    public Round verify() {
        poison();
        job.load(batch, out);
        Round round = Round.of(job, () -> forEachRank(rank -> check.received(rank, job.received(rank))));
        job.fetch();
        requireSameInputs();
        forEachRank(rank -> check.combined(rank, out.get(rank)));
        verifiedHash = hash(out);
        poison(); // Later rounds must write it all again.
        return round;
    }

    /** A further round, unchecked until {@link #requireSameAsVerified}. */
    public Round round() {
        return Round.of(job, () -> {});
    }

    /** The whole layer in one call, which must give the verified bits. */
    public void runAgain() {
        job.run(batch, out);
        requireSameOutput();
    }

    /** Fetches the output of the rounds since {@link #verify}. */
    public void requireSameAsVerified() {
        job.fetch();
        requireSameOutput();
    }

    /** After {@link #requireSameAsVerified}: dispatches again, and writes each rank's checked arrivals and output. */
    public void writeTo(ResultFolder folder) {
        job.dispatch();
        forEachRank(rank -> {
            Arrivals received = job.received(rank);
            check.received(rank, received);
            folder.write(rank, received, out.get(rank));
        });
    }

    /** The share of the tokens whose output was checked in every channel. */
    public double fullShare() {
        return check.fullShare();
    }

    /** What {@link #verify} left in doubt. */
    public List<Doubt> doubts() {
        return check.doubts();
    }

    private void requireSameOutput() {
        requireSameInputs();
        if (!hash(out).equals(verifiedHash)) {
            throw new WrongResultException("a later round gave other bits than the verified one");
        }
    }

    private void requireSameInputs() {
        if (!hash(batch.tokens()).equals(inputHash)) {
            throw new WrongResultException("the variant changed its inputs");
        }
    }

    private void forEachRank(IntConsumer body) {
        IntStream.range(0, computes ? batch.ranks() : 0).forEach(body);
    }

    private void poison() {
        out.parallelStream().forEach(rows -> rows.memory().fill(POISON));
    }

    private static List<Long> hash(List<Rows> byRank) {
        return byRank.parallelStream().map(EpRig::hash).toList();
    }

    private static long hash(Rows rows) {
        CRC32C hash = new CRC32C();
        for (int row = 0; row < rows.count(); row++) {
            hash.update(rows.memory().asSlice(rows.offset(row), rows.rowBytes()).asByteBuffer());
        }
        return hash.getValue();
    }
}
