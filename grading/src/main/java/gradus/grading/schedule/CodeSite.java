package gradus.grading.schedule;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/**
 * A place in the submission's code that reads or writes memory.
 *
 * @param place such as "Matmul.java:12"
 * @param variable the name of the field, the array or the object, as well as the class file tells it
 */
public record CodeSite(int id, String place, String variable, Kind kind) {
    public enum Kind {
        READ,
        WRITE,
        /** A read and a write in one atomic step, or any call on a lock or another thread-safe object. */
        ATOMIC,
        /** A call that adds to a collection or removes from it. */
        RESIZE
    }

    private static final List<CodeSite> ALL = new CopyOnWriteArrayList<>();

    /** Returns the id, which the instrumented code passes to {@link CodeHooks}. */
    public static synchronized int register(String place, String variable, Kind kind) {
        ALL.add(new CodeSite(ALL.size(), place, variable, kind));
        return ALL.size() - 1;
    }

    static CodeSite of(int id) {
        return ALL.get(id);
    }

    boolean writes() {
        return kind != Kind.READ;
    }
}
