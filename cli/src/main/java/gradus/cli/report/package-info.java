/**
 * Turns results files into one HTML page. Java reads them and works out every figure; the page's scripts only draw
 * the {@link gradus.cli.report.Plot}s that they are given.
 */
@NullMarked
package gradus.cli.report;

import org.jspecify.annotations.NullMarked;
