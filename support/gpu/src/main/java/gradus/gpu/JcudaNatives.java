package gradus.gpu;

import gradus.core.UnavailableException;
import gradus.platform.Scratch;
import gradus.platform.TemporarySpace;

/**
 * Loads JCuda's native libraries safely.
 *
 * <p>JCuda unpacks each to a fixed name in {@code java.io.tmpdir} and trusts any file that is already there: one that
 * another process has half written, or that another user has put there. So it gets a private folder for the moment.
 */
public final class JcudaNatives {
    public static final String CURE =
            "It needs x86-64 Linux or Windows, and a temporary folder (TMPDIR) with 4 MB free, in which programs may be run.";

    private static final String TEMPORARY = "java.io.tmpdir";

    private static final long LIBRARY_BYTES = 4_000_000;

    private JcudaNatives() {}

    /** Runs the first use of a JCuda class, and says whether its library loaded. */
    public static synchronized boolean load(Runnable firstUse) {
        String shared = System.getProperty(TEMPORARY);
        try (Scratch folder = Scratch.folder("jcuda")) { // Linux keeps a loaded library alive without its name.
            TemporarySpace.requireRoom(folder.path(), LIBRARY_BYTES);
            System.setProperty(TEMPORARY, folder.path().toString());
            firstUse.run();
            return true;
        } catch (UnavailableException | LinkageError e) {
            return false;
        } finally {
            System.setProperty(TEMPORARY, shared);
        }
    }
}
