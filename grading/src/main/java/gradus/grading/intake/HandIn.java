package gradus.grading.intake;

/**
 * What a course site's export says about a submission, besides its files. A text that is unknown is empty.
 *
 * @param site the site's name, such as "Canvas"
 * @param feedbackName the path in a zip under which the site takes a feedback file back
 * @param time when it was handed in, in ISO 8601. Without an offset, it is the site's local time
 * @param late whether the site calls it late
 * @param team the name that its members share
 */
public record HandIn(String site, String feedbackName, String time, boolean late, String team) {
    public static final HandIn UNKNOWN = new HandIn("", "", "", false, "");

    public HandIn withTime(String known) {
        return new HandIn(site, feedbackName, known, late, team);
    }

    HandIn withTeam(String name) {
        return new HandIn(site, feedbackName, time, late, name);
    }
}
