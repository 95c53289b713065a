/** What the readers of all formats share. */
@NullMarked
package gradus.formats;

import org.jspecify.annotations.NullMarked;
