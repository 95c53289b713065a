package gradus.grading.intake;

import java.util.List;

/** One student's items, still unread. {@code place} is where they lie in the listing that they came from. */
record RawSubmission(Student student, String place, List<Item> items, List<String> remarks, HandIn handIn) {
    /** Of a student whom only a folder or a file names. */
    static RawSubmission named(String name, String place, List<Item> items) {
        return new RawSubmission(new Student(name, ""), place, items, List.of(), HandIn.UNKNOWN);
    }
}
