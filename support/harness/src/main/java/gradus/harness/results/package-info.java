/** The typed results of a benchmark. The terminal, the stored files and the report all read these records. */
@NullMarked
package gradus.harness.results;

import org.jspecify.annotations.NullMarked;
