/** Times matmul variants beside their yardsticks. */
@NullMarked
package gradus.harness.matmul.bench;

import org.jspecify.annotations.NullMarked;
