package gradus.grading.sheet;

import gradus.grading.intake.Student;
import gradus.grading.marks.CsvTable.Row;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/**
 * A student's row of a grade sheet. A text that the sheet lacks is empty.
 *
 * @param exportId the id that the site also puts in the names of the student's files
 * @param otherIds user names, student numbers and addresses
 */
record SheetStudent(Row row, String name, String exportId, List<String> otherIds, String group) {

    String label() {
        String id = exportId.isEmpty() && !otherIds.isEmpty() ? otherIds.getFirst() : exportId;
        return new Student(name.isEmpty() ? id : name, id).label();
    }

    /** Whether this is one of the row's user names or numbers, or its address with or without the domain. */
    boolean hasOtherId(String id) {
        return !id.isEmpty()
                && otherIds.stream()
                        .anyMatch(own -> own.equalsIgnoreCase(id)
                                || StringUtils.substringBefore(own, '@').equalsIgnoreCase(id));
    }

    /** "Lovelace, Ada" is "ada lovelace" and "Ada_Lovelace" too. */
    boolean hasName(String other) {
        return !name.isEmpty() && words(name).equals(words(other));
    }

    static List<String> words(String name) {
        return Stream.of(StringUtils.stripAccents(name).toLowerCase(Locale.ROOT).split("[^\\p{L}\\p{N}]+", -1))
                .filter(word -> !word.isEmpty())
                .sorted()
                .toList();
    }
}
