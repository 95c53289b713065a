/** The caller's side: starts ranks on a transport, sends them requests, and names the rank that fails. */
@NullMarked
package gradus.ranks.launch;

import org.jspecify.annotations.NullMarked;
