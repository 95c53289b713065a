package gradus.core;

/**
 * A variant's name and place on the ladder.
 *
 * @param name what the command line calls it
 * @param tier the hardware that it uses
 * @param step its order within the tier; the shipped rungs count in tens, which leaves room between them
 * @param idea its one idea, in at most 50 characters so that tables fit 80 columns
 */
public record Rung(String name, Tier tier, int step, String idea) {}
