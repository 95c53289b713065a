/** What the commands and the report share. */
@NullMarked
package gradus.report.text;

import org.jspecify.annotations.NullMarked;
