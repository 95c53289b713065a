/** What the commands and the report share. */
@NullMarked
package gradus.cli.internal;

import org.jspecify.annotations.NullMarked;
