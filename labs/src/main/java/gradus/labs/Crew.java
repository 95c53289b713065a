package gradus.labs;

/** A lab's threads, and the cores that they had. */
record Crew(int threads, int cores) {

    boolean isParallel() {
        return cores > 1;
    }

    /** Whether threads had to wait for a core, which looks just like waiting for each other. */
    boolean isCrowded() {
        return threads > cores;
    }

    /** The likeliest reason why an effect between threads did not show, and what to try. */
    String excuse() {
        if (!isParallel()) {
            return "This machine has one core, so the threads took turns and never ran at the same moment. Try one with"
                    + " two or more.";
        }
        if (isCrowded()) {
            return threads + " threads took turns on " + cores + " cores, which hides what they do to each other. Try"
                    + " --threads " + cores + ".";
        }
        return Explanation.NOISE;
    }
}
