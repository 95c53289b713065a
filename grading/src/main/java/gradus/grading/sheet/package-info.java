/** The course sites' own grade sheets, which Gradus fills in. */
@NullMarked
package gradus.grading.sheet;

import org.jspecify.annotations.NullMarked;
