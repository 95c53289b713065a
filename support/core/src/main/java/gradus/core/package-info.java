/** What every workload shares: variants, their settings, and the ways in which a run can fail. */
@NullMarked
package gradus.core;

import org.jspecify.annotations.NullMarked;
