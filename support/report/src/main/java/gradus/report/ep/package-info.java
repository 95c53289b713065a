/** The charts and tables of dispatch and combine. */
@NullMarked
package gradus.report.ep;

import org.jspecify.annotations.NullMarked;
