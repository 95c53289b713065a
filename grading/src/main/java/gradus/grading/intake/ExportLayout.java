package gradus.grading.intake;

/** How a folder or an archive that the instructor names is divided among students. */
public enum ExportLayout {
    /** By what is in it. */
    AUTO,
    /** It is one student's, whatever is in it. */
    STUDENT,
    /** Each folder, archive and source file directly in it is one student's, and is named after them. */
    CLASS
}
