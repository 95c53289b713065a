/** Measurement that serves every workload. Its results are stable as JSON; these classes may change. */
@NullMarked
package gradus.harness.bench;

import org.jspecify.annotations.NullMarked;
