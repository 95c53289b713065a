/** What is written for a whole class: feedback, the upload, similar submissions, and the class page. */
@NullMarked
package gradus.grading.classwide;

import org.jspecify.annotations.NullMarked;
