/** The CUDA driver's interface on the CPU: devices, streams and events. docs/reference/simulator-model.md has the model. */
@NullMarked
package gradus.simulator;

import org.jspecify.annotations.NullMarked;
