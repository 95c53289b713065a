package gradus.cli;

import gradus.core.Rung;
import gradus.core.Settings;
import gradus.core.Tier;
import gradus.core.Variant;
import gradus.core.Variant.Role;
import gradus.harness.ConformanceReport;
import gradus.harness.WrongResultException;
import gradus.harness.bench.Budget;
import gradus.harness.bench.Sampler;
import gradus.harness.bench.Workload;
import gradus.harness.results.Measurement;
import gradus.harness.results.Problem;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SplittableRandom;

/** A third workload, as somebody would add one: this file, and a line in each of two service files. */
public final class PrefixSum implements Workload {
    static final String ID = "prefix-sum";

    @Override
    public Facts facts() {
        return new Facts(ID, "Prefix sums", 3, Numbers.class, null);
    }

    @Override
    public Input input(String size) {
        return new Numbers(Integer.parseInt(size));
    }

    @Override
    public ConformanceReport verify(Variant variant, Settings settings) {
        Map<String, Runnable> cases = new LinkedHashMap<>();
        List.of(1, 2, 1000)
                .forEach(count -> cases.put(count + " numbers", () -> new Numbers(count).checked(variant, 1)));
        return ConformanceReport.of(cases);
    }

    record Numbers(int count) implements Problem, Input {
        @Override
        public String sizes() {
            return count + " numbers";
        }

        @Override
        public double size() {
            return count;
        }

        @Override
        public double work() {
            return count / 1e9;
        }

        @Override
        public String unit() {
            return "Gsums/s";
        }

        @Override
        public Problem problem() {
            return this;
        }

        @Override
        public Measurement measure(Variant variant, Settings settings, long seed, Budget budget) {
            List<Double> samples = Sampler.sample(checked(variant, seed), budget);
            return new Measurement(
                    samples, false, null, Measurement.Remarks.of(variant, Optional.empty(), List.of()), null, null);
        }

        /** A call of the variant that has been found right. */
        Runnable checked(Variant variant, long seed) {
            long[] in = new SplittableRandom(seed).longs(count, 1, 100).toArray(), out = new long[count];
            Runnable call = () -> ((Loop) variant).scan(in, out);
            call.run();
            for (int i = 0; i < count; i++) {
                if (out[i] - (i == 0 ? 0 : out[i - 1]) != in[i]) {
                    throw new WrongResultException("sum " + i + " is wrong");
                }
            }
            return call;
        }
    }

    public static class Loop implements Variant {
        @Override
        public String workload() {
            return ID;
        }

        @Override
        public Rung rung() {
            return new Rung("loop", Tier.SEQUENTIAL, 10, "one running sum");
        }

        void scan(long[] in, long[] out) {
            long sum = 0;
            for (int i = 0; i < in.length; i++) {
                sum += in[i];
                out[i] = sum;
            }
        }
    }

    public static final class Library extends Loop {
        @Override
        public Rung rung() {
            return new Rung("jdk", Tier.MULTICORE, 10, "Arrays.parallelPrefix");
        }

        @Override
        public Role role() {
            return Role.YARDSTICK;
        }

        @Override
        void scan(long[] in, long[] out) {
            System.arraycopy(in, 0, out, 0, in.length);
            Arrays.parallelPrefix(out, Long::sum);
        }
    }
}
