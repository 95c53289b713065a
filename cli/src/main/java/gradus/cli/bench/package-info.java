/** The commands that time variants and draw the results: bench, demo and report. */
@NullMarked
package gradus.cli.bench;

import org.jspecify.annotations.NullMarked;
