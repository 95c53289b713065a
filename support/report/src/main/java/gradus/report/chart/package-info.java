/** What the page can draw, and the charts and tables that every workload gets. */
@NullMarked
package gradus.report.chart;

import org.jspecify.annotations.NullMarked;
