/** Turns what a course site exports into each student's source files, in memory. No archive is ever unpacked to disk. */
@NullMarked
package gradus.grading.intake;

import org.jspecify.annotations.NullMarked;
