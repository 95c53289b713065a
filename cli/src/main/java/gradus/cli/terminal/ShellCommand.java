package gradus.cli.terminal;

import java.util.Iterator;
import java.util.List;
import java.util.StringJoiner;

/** The command line that repeats a run, for a POSIX shell. */
public final class ShellCommand {
    private ShellCommand() {}

    /** Leaves out where the output went: pasted as it was, the command would overwrite the results that it is from. */
    public static String of(List<String> arguments) {
        StringJoiner line = new StringJoiner(" ").add("gradus");
        for (Iterator<String> rest = arguments.iterator(); rest.hasNext(); ) {
            String word = rest.next();
            if (word.equals("--out") && rest.hasNext()) {
                rest.next();
            } else if (!word.startsWith("--out=") && !word.equals("--json") && !word.equals("--verbose")) {
                line.add(quote(word));
            }
        }
        return line.toString();
    }

    public static String quote(String word) {
        return word.matches("[\\w,./:=+-]+") ? word : "'" + word.replace("'", "'\\''") + "'";
    }
}
