package gradus.core.files;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import gradus.core.BadInputException;
import gradus.formats.InputFile;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;

/** The formats that are read. A file's first bytes decide, since names such as .txt and .dat say little. */
enum Format {
    NPY,
    MATRIX_MARKET,
    DELIMITED;

    private static final int SAMPLE_BYTES = 4096;

    /** Files that are easily mistaken for one of ours. The first that matches is reported. */
    private static final List<Foreign> FOREIGN = List.of(
            new Foreign("\\s*\\z", "is empty"),
            new Foreign(
                    "(?s)PK\\x03\\x04.*data\\.pkl|\\x80\\x02\\x8A\\x0Al\\xFC",
                    "is a PyTorch file. Save the tensor with numpy.save('A.npy', t.float().cpu().numpy())"),
            new Foreign("\\x80[\\x02-\\x05]", "is a Python pickle. Save the matrix with numpy.save"),
            new Foreign(
                    "(?s)PK\\x03\\x04.*\\.npy",
                    "is a .npz archive. Save one of its arrays with numpy.save, or unzip it"),
            new Foreign(
                    "(?s)PK\\x03\\x04.*(xl/|_rels/|docProps/|Content_Types|opendocument)|\\xD0\\xCF\\x11\\xE0",
                    "is a spreadsheet workbook. Save the matrix as CSV"),
            new Foreign("PK\\x03\\x04", "is a zip archive. Unpack it, and give the matrix file that is inside"),
            new Foreign(
                    "(?s).{257}ustar[\\x00 ]", "is a tar archive. Unpack it, and give the matrix file that is inside"),
            new Foreign("MATLAB \\d\\.\\d MAT-file", "is a MATLAB .mat file. Export it with writematrix(A, 'A.csv')"),
            new Foreign("\\x89HDF", "is an HDF5 file. Save one of its arrays with numpy.save"),
            new Foreign(
                    "\\x93NUMPY|\\x1F\\x8B|BZh\\d1AY|\\xFD7zXZ|\\x28\\xB5\\x2F\\xFD", "is compressed. Unpack it first"),
            new Foreign(
                    "\\xFF\\xFE|\\xFE\\xFF|([\\t-~]\\x00){4}|(\\x00[\\t-~]){4}",
                    "is UTF-16 or UTF-32 text. Save it as UTF-8 (in a spreadsheet, as \"CSV UTF-8\")"),
            new Foreign(
                    "(?s).*?[\\x00-\\x08\\x0E-\\x19]",
                    "is binary, but not a .npy file. Save the matrix with numpy.save, or as CSV or Matrix Market"));

    private record Foreign(String start, String problem) {}

    static Format of(Path file) throws IOException {
        String start;
        try (InputStream in = InputFile.bytes(file)) {
            start = new String(in.readNBytes(SAMPLE_BYTES), ISO_8859_1);
        }
        if (start.startsWith("\u0093NUMPY") && !InputFile.isGzipped(file)) {
            return NPY;
        }
        for (Foreign foreign : FOREIGN) {
            if (Pattern.compile(foreign.start).matcher(start).lookingAt()) {
                throw new BadInputException(file + " " + foreign.problem + ".");
            }
        }
        // A name that promises a format gets that reader's refusal: without its banner, a list of
        // coordinates would pass for a matrix of three columns.
        if (hasExtension(file, ".mtx")
                || hasExtension(file, ".mtx.gz")
                || MatrixMarket.banner(file).isPresent()) {
            return MATRIX_MARKET;
        }
        return hasExtension(file, ".npy") ? NPY : DELIMITED;
    }

    static boolean hasExtension(Path file, String extension) {
        return file.toString().toLowerCase(Locale.ROOT).endsWith(extension);
    }
}
