/** What every command shares: the terminal, JSON output and exit statuses. */
@NullMarked
package gradus.cli.terminal;

import org.jspecify.annotations.NullMarked;
