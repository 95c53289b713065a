package gradus.grading.ring;

import gradus.course.Node;
import java.util.List;
import java.util.Optional;

/** What is wrong with a layer's output: a sentence, the likely mistake, and lines that show it. */
record RingFlaw(String sentence, Optional<Mistake> mistake, List<String> lines) {

    /** The mistakes that leave a pattern. Their words say nothing of the input. */
    enum Mistake {
        NOTHING("nothing is written yet."),
        RACE("a race. The same input does not always give the same result."),
        STALE_READ(
                "a race. A slot is read before the tail has passed it, or after the head has freed it. Read the tail,"
                        + " then the slot, and only then publish the head."),
        LATE_WRITE(
                "a race. A slot is written before the head has freed it, or after the tail has passed it. Read the head,"
                        + " then fill the slot, and only then publish the tail."),
        LATE("the call returns before its work is done."),
        COUNT("the rows are right, but dispatch returns another count."),
        ORDER("a wrong row order. Rows go by source rank and then by token, not as they arrive. Exchange counts first,"
                + " so that each row's place is known."),
        PER_EXPERT("a token is sent once for each expert. It travels once to each rank, however many it has there."),
        STRAY("a token goes to a rank that holds none of its experts. The id -1 names no expert, though -1 / n is 0."),
        OWN_RANK("a rank leaves out its own rows. It is a source and a destination like any other."),
        REPEATED("a message is read twice. Does the receiver keep its place in the ring from one turn to the next?"),
        LOST("rows are lost. Does the loop go on until every ring has brought all that its count promised?"),
        GARBLED("a row is not any token's. Slot s starts at s * slotFloats(), and row r at r * hidden."),
        GLOBAL_IDS("the ids are still global. Make them local, and -1 where the expert lives elsewhere."),
        FOREIGN_SLOTS("a slot whose expert lives elsewhere must get the id -1 and the weight 0."),
        NOT_CLEARED("out is not cleared. It arrives full of NaN, and a token that went nowhere gets zeros."),
        WEIGHTS_TWICE("weights applied twice. The results are already weighted, so combine only adds them."),
        ADDED_PER_EXPERT("a result is added once for each expert. A rank returns one row for a token; add it once."),
        OVERWRITTEN("each row that comes back overwrites the one before. Add it to the token's sum."),
        MISPLACED("results are added to the wrong tokens. They come back in the order in which the tokens left.");

        final String words;

        Mistake(String words) {
            this.words = words;
        }
    }

    static boolean isStale(float value) {
        return Float.floatToRawIntBits(value) == Float.floatToRawIntBits(Node.STALE);
    }
}
