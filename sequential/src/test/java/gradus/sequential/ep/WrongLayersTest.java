package gradus.sequential.ep;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import gradus.core.Rung;
import gradus.core.Settings;
import gradus.core.Tier;
import gradus.core.Variant.Role;
import gradus.core.ep.Arrivals;
import gradus.core.ep.Batch;
import gradus.core.ep.Bf16;
import gradus.core.ep.Ep;
import gradus.core.ep.EpJob;
import gradus.core.ep.EpOptions;
import gradus.core.ep.EpOptions.Mode;
import gradus.core.ep.EpShape;
import gradus.core.ep.EpVariant;
import gradus.core.ep.Expert;
import gradus.core.ep.Routing;
import gradus.core.ep.RowFormat;
import gradus.core.ep.Rows;
import gradus.harness.WrongResultException;
import gradus.harness.ep.EpCases;
import gradus.harness.ep.EpConformance;
import gradus.harness.ep.EpRig;
import java.lang.foreign.Arena;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Faults planted in the definition, each of which the harness must find. */
class WrongLayersTest {
    private static final List<EpCases.Case> CASES = EpCases.all();

    enum Fault {
        SWAPS_TWO_ARRIVALS("received row 0"),
        LOSES_THE_LAST_ARRIVAL(" rows of "),
        KEEPS_WEIGHTS_OF_OTHER_RANKS("not -1 with 0.0"),
        KEEPS_THE_FIRST_BATCH("received"),
        CHANGES_ITS_INPUT("changed its inputs"),
        SKIPS_A_TOKEN_SENT_NOWHERE("NaN in channel 0, not 0.0"),
        LAST_BIT_OF_THE_LAST_CHANNEL("the output of"),
        ROUNDS_ONCE_IN_NORMAL_MODE("the output of"),
        COMBINES_WITHOUT_FP8("the output of"),
        NETWORK_WITH_OTHER_WEIGHTS("within"),
        NETWORK_OFF_BY_A_THIRTIETH("within"),
        LOGFMT_OFF_BY_A_TENTH("within"),
        WRITES_NOTHING_THE_THIRD_TIME("a later round");

        final String verdict;

        Fault(String verdict) {
            this.verdict = verdict;
        }
    }

    @ParameterizedTest
    @EnumSource
    void theSuiteRejects(Fault fault) {
        assertThatThrownBy(() -> CASES.forEach(test ->
                        EpConformance.check(new Wrong(fault), copy(test.batch()), test.options(), Settings.defaults())))
                .isInstanceOf(WrongResultException.class)
                .hasMessageContaining(fault.verdict);
    }

    @Test
    void oneLostTokenIsFoundInALayerTooLargeToCheckInFull() {
        // A wide top-k makes the layer large for the check, and slots that name no expert keep it cheap to run.
        int tokens = 64, topK = 1024;
        int[] ids = IntStream.range(0, tokens * topK)
                .map(i -> i % topK == 0 && i > 0 ? 0 : Routing.NONE)
                .toArray();
        Batch batch = new Batch(
                1, List.of(Rows.zeros(tokens, 1 << 14)), List.of(Routing.of(topK, ids, new float[ids.length])));
        Wrong wrong = new Wrong(Fault.SKIPS_A_TOKEN_SENT_NOWHERE);
        try (EpJob job = wrong.prepare(batch.shape(Mode.NORMAL), EpOptions.defaults(), Settings.defaults())) {
            EpRig rig = new EpRig(job, Role.RUNG, batch, EpOptions.defaults(), Arena.ofAuto());
            assertThat(rig.fullShare()).isLessThan(1);
            for (int attempt = 0; attempt < 4; attempt++) {
                assertThatThrownBy(rig::verify).hasMessageContaining("token 0 has NaN");
            }
        }
    }

    private static Batch copy(Batch batch) {
        List<Rows> tokens = batch.tokens().stream()
                .map(x -> Rows.of(x.hidden(), x.toFloats()))
                .toList();
        return new Batch(batch.experts(), tokens, batch.routings());
    }

    private record Wrong(Fault fault) implements EpVariant {
        @Override
        public Rung rung() {
            return new Rung("wrong", Tier.SEQUENTIAL, 0, fault.name());
        }

        @Override
        public EpJob prepare(EpShape shape, EpOptions options, Settings settings) {
            return new Job(fault, new SequentialEp().prepare(shape, options, settings), options);
        }
    }

    private static final class Job implements EpJob {
        private final Fault fault;
        private final EpJob right;
        private final EpOptions options;
        private Batch batch;
        private List<Rows> out;
        private List<Rows> sums;
        private int fetches;

        Job(Fault fault, EpJob right, EpOptions options) {
            this.fault = fault;
            this.right = right;
            this.options = options;
        }

        @Override
        public void load(Batch given, List<Rows> out) {
            boolean keeps = fault == Fault.KEEPS_THE_FIRST_BATCH && batch != null;
            this.batch = keeps ? batch : given;
            this.out = out;
            sums = batch.allocateOutput(Arena.ofAuto());
            right.load(batch, sums);
        }

        @Override
        public double dispatch() {
            return right.dispatch();
        }

        @Override
        public Arrivals received(int rank) {
            Arrivals got = right.received(rank);
            Rows rows = got.rows();
            float[] weights = got.routing().weights();
            if (fault == Fault.SWAPS_TWO_ARRIVALS && rows.count() > 1) {
                float first = rows.get(0, 0);
                rows.set(0, 0, rows.get(1, 0));
                rows.set(1, 0, first);
            }
            for (int i = 0; fault == Fault.KEEPS_WEIGHTS_OF_OTHER_RANKS && i < weights.length; i++) {
                weights[i] = weights[i] == 0 ? 0.5f : weights[i];
            }
            return new Arrivals(
                    fault == Fault.LOSES_THE_LAST_ARRIVAL ? rows.slice(0, rows.count() - 1) : rows,
                    Routing.of(got.routing().topK(), got.routing().experts(), weights));
        }

        @Override
        public double runExperts() {
            return right.runExperts();
        }

        @Override
        public double combine() {
            return right.combine();
        }

        @Override
        public void fetch() {
            if (++fetches == 3 && fault == Fault.WRITES_NOTHING_THE_THIRD_TIME) {
                return;
            }
            boolean network = options.expert() instanceof Expert.Ffn;
            List<Rows> results = switch (fault) {
                case ROUNDS_ONCE_IN_NORMAL_MODE -> Ep.run("sequential", batch, options.withMode(Mode.LOW_LATENCY));
                case COMBINES_WITHOUT_FP8 -> Ep.run("sequential", batch, options.withFormat(RowFormat.BF16));
                case NETWORK_WITH_OTHER_WEIGHTS ->
                    network ? Ep.run("sequential", batch, options.withExpert(new Expert.Ffn(10, 8))) : sums;
                default -> sums;
            };
            for (int rank = 0; rank < out.size(); rank++) {
                for (int token = 0;
                        token
                                < Math.min(
                                        out.get(rank).count(), results.get(rank).count());
                        token++) {
                    deliver(rank, token, results.get(rank));
                }
            }
        }

        @Override
        public void close() {
            right.close();
        }

        private void deliver(int rank, int token, Rows results) {
            Routing routing = batch.routings().get(rank);
            boolean nowhere = IntStream.range(0, routing.topK()).allMatch(slot -> routing.expert(token, slot) < 0);
            if (fault == Fault.SKIPS_A_TOKEN_SENT_NOWHERE && nowhere) {
                return;
            }
            if (fault == Fault.CHANGES_ITS_INPUT) {
                batch.tokens().get(rank).set(token, 0, fetches);
            }
            for (int channel = 0; channel < results.hidden(); channel++) {
                float value = results.get(token, channel);
                boolean last = channel > 100 && channel == results.hidden() - 1;
                out.get(rank)
                        .set(
                                token,
                                channel,
                                switch (fault) {
                                    case LAST_BIT_OF_THE_LAST_CHANNEL ->
                                        last ? Bf16.decode((short) (Bf16.encode(value) ^ 1)) : value;
                                    case NETWORK_OFF_BY_A_THIRTIETH ->
                                        options.expert() instanceof Expert.Ffn ? value * 31 / 30 : value;
                                    case LOGFMT_OFF_BY_A_TENTH -> options.logFmt() ? value * 1.1f : value;
                                    default -> value;
                                });
            }
        }
    }
}
