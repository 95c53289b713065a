/** Gradescope, Autolab and GitHub Actions: what is uploaded to each, and how each wants a grade. */
@NullMarked
package gradus.grading.internal.platform;

import org.jspecify.annotations.NullMarked;
