/** What Gradus needs of the operating system: processes, mapped files, native libraries and safe writes. */
@NullMarked
package gradus.platform;

import org.jspecify.annotations.NullMarked;
