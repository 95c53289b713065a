package gradus.harness.ep;

import gradus.core.ep.EpJob;

/**
 * The seconds of one dispatch, the experts after it, and one combine, as the job reports them.
 *
 * @param wall all three by the caller's own clock, which also counts handing the orders out
 */
public record Round(double dispatch, double experts, double combine, double wall) {

    public static Round of(EpJob job, Runnable afterDispatch) {
        long start = System.nanoTime();
        double dispatch = job.dispatch();
        afterDispatch.run();
        double experts = job.runExperts(), combine = job.combine();
        return new Round(dispatch, experts, combine, (System.nanoTime() - start) / 1e9);
    }

    public double total() {
        return dispatch + experts + combine;
    }
}
