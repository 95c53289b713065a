/** A run's results as one record, and the reader of the file that stores it. */
@NullMarked
package gradus.report.data;

import org.jspecify.annotations.NullMarked;
