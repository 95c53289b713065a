/**
 * Turns results files into one HTML page. Java reads them and works out every figure; the page's scripts only draw
 * the {@link gradus.cli.internal.report.Plot}s that they are given.
 */
@NullMarked
package gradus.cli.internal.report;

import org.jspecify.annotations.NullMarked;
