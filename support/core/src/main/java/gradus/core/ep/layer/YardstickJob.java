package gradus.core.ep.layer;

import gradus.core.ep.Arrivals;
import gradus.core.ep.EpJob;

/** A job that only moves a layer's bytes: it has no arrivals to show, and no experts. */
public interface YardstickJob extends EpJob {

    @Override
    default Arrivals received(int rank) {
        throw new UnsupportedOperationException("a yardstick computes no layer");
    }

    @Override
    default double runExperts() {
        return 0;
    }
}
