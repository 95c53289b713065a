/** Figures, notes and tables as text, for the terminal, the page and stored files alike. */
@NullMarked
package gradus.report.text;

import org.jspecify.annotations.NullMarked;
