/** The command that runs one mixture-of-experts layer. */
@NullMarked
package gradus.cli.ep;

import org.jspecify.annotations.NullMarked;
