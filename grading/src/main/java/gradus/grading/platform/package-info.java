/** Gradescope, Autolab and GitHub Actions: what is uploaded to each, and how each wants a grade. */
@NullMarked
package gradus.grading.platform;

import org.jspecify.annotations.NullMarked;
