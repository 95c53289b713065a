package gradus.mpi.internal.ep;

import gradus.core.ep.EpOptions;
import gradus.core.ep.EpShape;
import gradus.core.ep.layer.EpRank;
import gradus.ranks.comm.Comm;
import java.io.Serializable;
import java.lang.foreign.Arena;

/** Travels to every rank's JVM, where they all call it together. The arena outlives the rank. */
public interface RankFactory extends Serializable {
    EpRank open(Comm world, EpShape shape, EpOptions options, Arena arena);
}
