/** The interface in which students write the host code that shares a product among several GPUs. */
@NullMarked
package gradus.grading.gpus;

import org.jspecify.annotations.NullMarked;
