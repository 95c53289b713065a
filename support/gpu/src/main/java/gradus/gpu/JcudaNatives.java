package gradus.gpu;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.util.Objects;

/**
 * Loads JCuda's native libraries safely.
 *
 * <p>JCuda unpacks each to a fixed name in {@code java.io.tmpdir} and trusts any file that is already there: one that
 * another process has half written, or that another user has put there. So it gets a private folder for the moment.
 */
public final class JcudaNatives {
    public static final String CURE =
            "It needs x86-64 Linux or Windows, and a java.io.tmpdir in which programs may be written and run.";

    private static final String TEMPORARY = "java.io.tmpdir";

    private JcudaNatives() {}

    /** Runs the first use of a JCuda class, and says whether its library loaded. */
    public static synchronized boolean load(Runnable firstUse) {
        String shared = System.getProperty(TEMPORARY);
        try {
            File folder = Files.createTempDirectory("gradus-jcuda").toFile();
            try {
                System.setProperty(TEMPORARY, folder.getPath());
                firstUse.run();
                return true;
            } finally {
                System.setProperty(TEMPORARY, shared);
                for (File library : Objects.requireNonNullElse(folder.listFiles(), new File[0])) {
                    library.delete(); // Linux keeps a loaded library alive without its name. Windows refuses.
                }
                folder.delete();
            }
        } catch (IOException | LinkageError e) {
            return false;
        }
    }
}
