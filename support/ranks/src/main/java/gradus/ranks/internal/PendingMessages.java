package gradus.ranks.internal;

import gradus.platform.Backoff;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;

/** A rank's unfinished messages. Holding them here keeps their buffers from the garbage collector. */
public final class PendingMessages {
    /** Never started: it only serves to ask whether a segment is confined to one thread. */
    private static final Thread OTHER_THREAD = Thread.ofVirtual().unstarted(() -> {});

    private final Link link;
    private final Activity activity;
    private final List<Message> pending = new ArrayList<>();

    public PendingMessages(Link link, Activity activity) {
        this.link = link;
        this.activity = activity;
    }

    public Link link() {
        return link;
    }

    public Message start(Message.Envelope envelope, MemorySegment data) {
        if (!data.isAccessibleBy(OTHER_THREAD)) {
            throw new IllegalArgumentException("another thread may move a message, so its arena must not be confined");
        }
        Message ahead = null;
        for (Message message : pending) {
            if (message.blocks(envelope)) {
                ahead = message;
            }
        }
        Message message = new Message(envelope, data, ahead);
        pending.add(message);
        message.startPieces(link);
        return message;
    }

    public boolean isIdle() {
        return pending.isEmpty();
    }

    /** Moves every message along, since a peer may need another one first. Tells whether a piece ended. */
    public boolean progress() {
        boolean moved = false;
        for (Message message : pending) {
            moved |= message.pollPiece();
            message.startPieces(link);
        }
        if (moved) {
            pending.removeIf(Message::isDone);
            activity.notePiece();
        }
        return moved;
    }

    /** Has no timeout of its own: the caller watches all ranks, and so can tell a slow peer from a stalled one. */
    public void await(Message message) {
        if (message.isDone() || (progress() && message.isDone())) {
            return;
        }
        activity.waitFor(message.peer());
        Backoff backoff = Backoff.forMessages();
        while (!message.isDone()) {
            if (!progress()) {
                backoff.pause();
            } else if (!message.isDone()) {
                backoff.reset();
            }
        }
        activity.waitFor(Activity.NOBODY);
    }
}
