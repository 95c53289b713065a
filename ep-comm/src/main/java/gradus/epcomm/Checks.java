package gradus.epcomm;

import gradus.core.BadInputException;
import gradus.core.ep.Routing;
import gradus.core.ep.Rows;
import java.lang.foreign.MemorySegment;

/** The refusals that both modes share. They come before anything is sent, so the call can be mended and made again. */
record Checks(int rank, EpConfig config) {

    void routing(Routing routing, int cap, String capName) {
        if (routing.topK() != config.topK()) {
            throw refusal("routing has " + routing.topK() + " slots a token, but topK is " + config.topK() + ".");
        }
        if (routing.tokens() > cap) {
            throw refusal("routing has " + routing.tokens() + " tokens, but " + capName + " is " + cap
                    + ". Raise it, or send fewer.");
        }
        routing.validate(rank, config.placement().experts());
    }

    void shape(String name, Rows rows, int count) {
        if (rows.count() != count || rows.hidden() != config.hidden()) {
            throw refusal(name + " must be " + count + " rows of " + config.hidden() + " channels, not " + rows.count()
                    + " of " + rows.hidden() + ".");
        }
    }

    void bf16(String name, Rows rows, int count) {
        shape(name, rows, count);
        rows.requireBf16(name, config.hidden());
    }

    void apart(String name, Rows rows, String otherName, MemorySegment other) {
        if (rows.memory().asOverlappingSlice(other).isPresent()) {
            throw refusal(name + " overlaps " + otherName + ", which the call needs. Give it memory of its own.");
        }
    }

    void handle(boolean isOurs) {
        if (!isOurs) {
            throw refusal("the handle comes from another buffer. Use the one that this rank's dispatch returned.");
        }
    }

    BadInputException refusal(String problem) {
        return new BadInputException("On rank " + rank + ", " + problem);
    }
}
