/** Dispatch and combine between ranks that share one GPU. */
@NullMarked
package gradus.cuda.ep;

import org.jspecify.annotations.NullMarked;
