package gradus.core.ep.layer;

/** The steps of a layer, in their order. */
public enum Step {
    DISPATCH,
    EXPERTS,
    COMBINE;

    public void takeOn(EpRank rank) {
        switch (this) {
            case DISPATCH -> rank.dispatch();
            case EXPERTS -> rank.runExperts();
            case COMBINE -> rank.combine();
        }
    }
}
