/**
 * Runs a submission's threads one at a time, in an order that the grader chooses. What is observed in this way does not
 * depend on the cores or the load, and repeats. All of it runs in the child.
 */
@NullMarked
package gradus.grading.schedule;

import org.jspecify.annotations.NullMarked;
