/** Options that several commands share. */
@NullMarked
package gradus.cli.options;

import org.jspecify.annotations.NullMarked;
