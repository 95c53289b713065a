package gradus.core.ep.layer;

import gradus.core.Settings;
import gradus.core.Traits;
import gradus.core.ep.EpOptions;
import gradus.core.ep.EpVariant;

/** A variant whose ranks exchange messages, and so may be on several hosts. */
public interface NetworkedVariant extends EpVariant {

    /** Whether so many ranks can be had, with each node's on one host. */
    boolean canPlace(int ranks, EpOptions options, Settings settings);

    /** Whether the user's launcher started the ranks along with this JVM, so that no other JVM can reach them. */
    boolean isTiedToThisJvm();

    @Override
    default Traits traits() {
        return Traits.ofRanks(isTiedToThisJvm());
    }

    @Override
    default int threads(int ranks, Settings settings) {
        return ranks;
    }
}
