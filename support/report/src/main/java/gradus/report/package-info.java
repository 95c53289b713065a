/** Turns results into files and one HTML page. Java works out every figure; the page's scripts only draw. */
@NullMarked
package gradus.report;

import org.jspecify.annotations.NullMarked;
