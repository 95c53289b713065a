package gradus.harness.bench;

import gradus.core.BadInputException;
import java.io.Serializable;
import java.time.Duration;
import java.util.function.IntToDoubleFunction;

/** Roughly the most time that one measurement may spend in its variant, and how that time is shared out. */
public record Budget(double seconds) implements Serializable {
    private static final double DAY = 86_400;

    public Budget {
        if (!(seconds > 0 && seconds <= DAY)) {
            throw new BadInputException("The budget must be above 0 and at most 86400 seconds, not " + seconds + ".");
        }
    }

    /**
     * How many of the problem's parts, such as rows, to time: all if the budget allows, else as many as it does. Pilot
     * runs of growing size find out.
     *
     * @param firstPilot so few parts that even the slowest rung ends them in a moment
     */
    public int affordable(int parts, double firstPilot, IntToDoubleFunction pilotSeconds) {
        for (long pilot = (long) Math.ceil(firstPilot); pilot < parts; ) {
            double taken = pilotSeconds.applyAsDouble((int) pilot);
            if (taken * parts / pilot <= seconds / 6) { // Three checked calls and three timed ones must fit.
                break;
            }
            if (taken >= slice() / 2) {
                return (int) pilot;
            }
            pilot *= Math.clamp((long) (slice() / taken), 2, 16);
        }
        return parts;
    }

    /** How long a call on part of the problem should last, when the whole would take too long. */
    public double slice() {
        return seconds / 20;
    }

    double sampling() {
        return seconds / 8;
    }

    /** When a measurement counts as hung. The rest is for starting up, and for checking so many bytes of data. */
    public Duration deadline(long bytes) {
        return Duration.ofSeconds((long) (120 + 4 * seconds + bytes / 5e6));
    }
}
