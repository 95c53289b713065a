package gradus.grading.assignment;

import java.time.Duration;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;

/**
 * What lateness costs: a share of the assignment's points for each day that has begun since the deadline.
 *
 * @param grace how long after the deadline work still counts as on time
 * @param mostPercent the largest penalty
 */
public record LatePolicy(OffsetDateTime due, Duration grace, double percentPerDay, double mostPercent) {

    /** A time without an offset is the course site's local time, which is taken to be the deadline's. */
    public double daysAfterDue(String isoTime) {
        OffsetDateTime time = isoTime.matches(".*T.*[-+Z].*")
                ? OffsetDateTime.parse(isoTime)
                : LocalDateTime.parse(isoTime).atOffset(due.getOffset());
        return (double) Duration.between(due.plus(grace), time).toSeconds()
                / Duration.ofDays(1).toSeconds();
    }

    public double percentFor(int daysLate) {
        return Math.min(mostPercent, daysLate * percentPerDay);
    }
}
