package gradus.grading.intake;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.util.regex.Pattern;

/** The source file that the assignment asks for. It shows where one student's work is. */
record MainFile(String name) {

    boolean is(Item item) {
        return item.isSource() && FileNames.withoutCopyNumber(item.name()).equals(name);
    }

    /** Whether a source of another name could be it, as ada.java is if it declares the class. */
    boolean mayBe(String fileName, byte[] text) {
        String stem = FileNames.withoutExtension(name);
        return fileName.endsWith(name.substring(stem.length()))
                && (!name.endsWith(".java")
                        || Pattern.compile("\\b(class|record)\\s+" + Pattern.quote(stem) + "\\b")
                                .matcher(new String(text, ISO_8859_1))
                                .find());
    }
}
