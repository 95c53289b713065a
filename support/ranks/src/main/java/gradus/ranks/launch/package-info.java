/** What the caller sees: groups of ranks that start, take commands, are watched for faults, and end. */
@NullMarked
package gradus.ranks.launch;

import org.jspecify.annotations.NullMarked;
