package gradus.formats;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.zip.GZIPInputStream;
import org.apache.commons.io.input.BOMInputStream;

/** Opens a file that may be gzipped, as collections serve their matrices and as NumPy and pandas can save theirs. */
public final class InputFile {
    private static final byte[] GZIP_MAGIC = {0x1f, (byte) 0x8b};

    /** Deflate cannot pack tighter than this. */
    private static final int MOST_COMPRESSION = 1032;

    private InputFile() {}

    public static InputStream bytes(Path file) throws IOException {
        boolean gzipped = isGzipped(file);
        InputStream in = Files.newInputStream(file);
        try {
            return gzipped ? new GZIPInputStream(in, 1 << 16) : in;
        } catch (IOException e) {
            in.close();
            throw e;
        }
    }

    /** UTF-8 without its byte-order mark. Other bytes become U+FFFD: harmless in a label, and refused in a number. */
    public static BufferedReader text(Path file) throws IOException {
        InputStream in = BOMInputStream.builder().setInputStream(bytes(file)).get();
        return new BufferedReader(new InputStreamReader(in, UTF_8));
    }

    /** The most bytes that {@link #bytes} can give, known without reading them. */
    public static long mostBytes(Path file) throws IOException {
        return Files.size(file) * (isGzipped(file) ? MOST_COMPRESSION : 1);
    }

    public static boolean isGzipped(Path file) throws IOException {
        try (InputStream in = Files.newInputStream(file)) {
            return Arrays.equals(in.readNBytes(GZIP_MAGIC.length), GZIP_MAGIC);
        }
    }
}
