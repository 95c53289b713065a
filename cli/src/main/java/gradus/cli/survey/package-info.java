/** The commands that go through the machine and its variants: list, doctor and verify. */
@NullMarked
package gradus.cli.survey;

import org.jspecify.annotations.NullMarked;
