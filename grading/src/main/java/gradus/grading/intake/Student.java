package gradus.grading.intake;

/** Whose work it is. {@code id} is the course site's, and empty where only a folder or a file gives the name. */
public record Student(String name, String id) {

    public String label() {
        return id.isEmpty() || id.equals(name) ? name : name + " (" + id + ")";
    }
}
