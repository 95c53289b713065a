package gradus.ranks.comm;

import gradus.ranks.internal.Message;
import gradus.ranks.internal.PendingMessages;
import java.util.ArrayList;
import java.util.List;

/** Messages under way. Until they have ended, their buffers must stay open and must not be touched. */
public final class Request {
    private final PendingMessages pending;
    private final List<Message> messages;

    Request(PendingMessages pending, List<Message> messages) {
        this.pending = pending;
        this.messages = messages;
    }

    static Request all(PendingMessages pending, List<Request> requests) {
        List<Message> messages = new ArrayList<>();
        requests.forEach(request -> messages.addAll(request.messages));
        return new Request(pending, messages);
    }

    public void await() {
        for (Message message : messages) {
            pending.await(message);
        }
    }
}
