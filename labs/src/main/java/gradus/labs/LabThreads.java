package gradus.labs;

import gradus.harness.results.Estimate;

/** How many threads a lab ran, and the cores that they had. */
record LabThreads(int count, int cores) {

    /** The threads that can run at the same moment. */
    int atOnce() {
        return Math.min(count, cores);
    }

    /** Like {@link Explanation#compare}, for an effect that needs threads to run at the same moment. */
    Explanation compare(String seen, Estimate larger, Estimate smaller) {
        if (cores == 1) {
            return Explanation.notShown(
                    seen, "This machine has one core, so the threads took turns and never ran at the same moment.");
        }
        Explanation explanation = Explanation.compare(seen, larger, smaller);
        return explanation.shown() || count <= cores
                ? explanation
                : explanation.and(count + " threads took turns on " + cores + " cores. Try --threads " + cores + ".");
    }
}
