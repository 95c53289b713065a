/** The command that runs a lab, and draws its pictures in the terminal. */
@NullMarked
package gradus.cli.lab;

import org.jspecify.annotations.NullMarked;
