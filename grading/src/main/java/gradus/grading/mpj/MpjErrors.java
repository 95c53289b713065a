package gradus.grading.mpj;

import gradus.grading.child.ChildLoop.Mishap;
import gradus.grading.child.StudentCode;
import java.io.IOException;
import java.io.PrintStream;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.commons.io.output.ProxyOutputStream;

/** Puts a rank's exception into words. MPJ's own messages speak of its buffers, and not of the student's call. */
final class MpjErrors {
    private static final List<Map.Entry<String, String>> CAUSES = List.of(
            Map.entry("newLimit > capacity|is less than length", "A message is longer than the count of its receive."),
            Map.entry("TypeMismatchException", "A send and its receive name different datatypes."),
            Map.entry("ClassCastException", "The array is not of the datatype that the call names."),
            Map.entry("NullPointerException", "An array is null. Only rank 0 is given the matrices."),
            Map.entry("IndexOutOfBoundsException", "The offset and the count go past the end of the array."),
            Map.entry("does not exist in communicator|requested negative", "There is no such rank."));

    private MpjErrors() {}

    /** Drops what MPJ prints. It prints a stack trace before it throws, and those would push a student's own lines out. */
    static PrintStream withoutMpj(PrintStream errors) {
        return new PrintStream(
                new ProxyOutputStream(errors) {
                    @Override
                    public void write(byte[] bytes, int offset, int count) throws IOException {
                        if (MpjCall.nameIn(Thread.currentThread().getStackTrace())
                                .isEmpty()) {
                            super.write(bytes, offset, count);
                        }
                    }
                },
                true,
                errors.charset());
    }

    /** The reason, and then lines of detail. */
    static String describe(MpjRank rank, Throwable thrown) {
        if (thrown instanceof Mishap) {
            return String.valueOf(thrown.getMessage());
        }
        String lines = StudentCode.describe(thrown).replaceFirst("^java\\.lang\\.", "");
        String call = MpjCall.nameIn(thrown.getStackTrace());
        return CAUSES.stream()
                .filter(cause -> !call.isEmpty()
                        && Pattern.compile(cause.getKey()).matcher(lines).find())
                .map(cause -> "Rank " + rank.number + " failed in " + rank.hooks.describe(call) + ". "
                        + cause.getValue() + "\n" + lines)
                .findFirst()
                .orElse("Rank " + rank.number + " threw " + lines.replaceFirst("\\.?(\n|$)", ".$1"));
    }
}
