/** The CUDA driver's interface on the CPU: devices, streams and events. docs/learn/simulator.md describes the model. */
@NullMarked
package gradus.simulator;

import org.jspecify.annotations.NullMarked;
