/** The option --simulate, and how the counts of the simulated GPU are shown. */
@NullMarked
package gradus.cli.simulate;

import org.jspecify.annotations.NullMarked;
