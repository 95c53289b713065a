package gradus.harness.results;

import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;

/** A stored number that must be above zero, or a list of such numbers that must not be empty. */
@Retention(RetentionPolicy.RUNTIME)
public @interface Positive {}
