package gradus.ranks.comm;

import java.util.ArrayList;
import java.util.List;

/** Messages under way. Until they have ended, their buffers must stay open and must not be touched. */
public final class Request {
    private final PendingMessages traffic;
    private final List<Message> messages;

    Request(PendingMessages traffic, List<Message> messages) {
        this.traffic = traffic;
        this.messages = messages;
    }

    static Request all(PendingMessages traffic, List<Request> requests) {
        List<Message> messages = new ArrayList<>();
        requests.forEach(request -> messages.addAll(request.messages));
        return new Request(traffic, messages);
    }

    public void await() {
        for (Message message : messages) {
            traffic.await(message);
        }
    }
}
