package gradus.ranks.launch;

import gradus.core.BadInputException;
import gradus.core.GradusException;
import gradus.core.RunFailedException;
import gradus.core.UnavailableException;
import java.io.PrintWriter;
import java.io.StringWriter;

/** What a rank tells the caller about itself. */
sealed interface RankReport {

    void writeTo(RankChannel channel);

    static RankReport readFrom(RankChannel channel) {
        String kind = channel.readText();
        return kind.isEmpty()
                ? new Alive(channel.readText(), channel.readInt(), channel.readLong())
                : new Threw(kind, channel.readText(), channel.readText(), channel.readText());
    }

    /** {@code quietNanos} is the time since the rank last computed anything or moved any data. */
    record Alive(String phase, int waitingFor, long quietNanos) implements RankReport {
        @Override
        public void writeTo(RankChannel channel) {
            channel.writeText("");
            channel.writeText(phase);
            channel.writeLong(waitingFor);
            channel.writeLong(quietNanos);
        }
    }

    record Threw(String type, String phase, String message, String trace) implements RankReport {
        static Threw of(String phase, Throwable failure) {
            StringWriter trace = new StringWriter();
            failure.printStackTrace(new PrintWriter(trace));
            String message = failure instanceof GradusException ? "" + failure.getMessage() : failure.toString();
            return new Threw(failure.getClass().getName(), phase, message, trace.toString());
        }

        @Override
        public void writeTo(RankChannel channel) {
            channel.writeText(type);
            channel.writeText(phase);
            channel.writeText(message);
            channel.writeText(trace);
        }

        /** A refusal keeps its type, and so its exit status. */
        GradusException toException(int rank) {
            String text = "Rank " + rank + " failed in phase '" + phase + "': " + message;
            Throwable cause = new IllegalStateException("on rank " + rank + ": " + trace);
            if (type.equals(BadInputException.class.getName())) {
                return new BadInputException(text, cause);
            }
            return type.equals(UnavailableException.class.getName())
                    ? new UnavailableException(text, cause)
                    : new RunFailedException(text, cause);
        }
    }
}
