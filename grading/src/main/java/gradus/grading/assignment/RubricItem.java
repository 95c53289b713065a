package gradus.grading.assignment;

import java.util.List;

/** One line of the rubric. A technique or a speed earns points only once every item of cases has passed. */
public sealed interface RubricItem {
    String name();

    double points();

    /** All or nothing, for right answers on the interface's named suites and on the instructor's own shapes. */
    record Cases(String name, double points, List<String> suites, List<String> shapes, List<String> hiddenShapes)
            implements RubricItem {}

    /** All or nothing, for code that reaches at least one API of {@code uses} and none of {@code avoids}. */
    record Technique(String name, double points, List<String> uses, List<String> avoids) implements RubricItem {}

    /** Points by the ratio of the submission's speed to a public rung's: none at {@code zero}, all at {@code full}. */
    record Speed(String name, double points, String shape, String baseline, double zero, double full)
            implements RubricItem {

        /** Whether a ratio that differs from this one by the factor would earn other points. */
        public boolean isNear(double ratio, double factor) {
            return ratio * factor > zero && ratio / factor < full;
        }

        /** Each doubling earns as much as the last, so a timing error of some percent costs the same everywhere. */
        public double pointsAt(double ratio) {
            return points * Math.clamp(Math.log(ratio / zero) / Math.log(full / zero), 0, 1);
        }

        /** Whether the 12% by which a shared machine's ratios can differ would move a grade by over 5 in 100. */
        public boolean isSteep(double maxScore) {
            return points / Math.log(full / zero) > 0.4 * maxScore;
        }

        public double ratioFor(double earned) {
            return zero * Math.pow(full / zero, earned / points);
        }
    }
}
