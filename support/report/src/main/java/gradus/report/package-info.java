/**
 * Turns results files into one HTML page. Java reads them and works out every figure; the page's scripts only draw
 * the {@link gradus.report.Plot}s that they are given.
 */
@NullMarked
package gradus.report;

import org.jspecify.annotations.NullMarked;
