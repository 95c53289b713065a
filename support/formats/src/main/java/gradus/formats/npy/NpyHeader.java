package gradus.formats.npy;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import gradus.core.BadInputException;
import gradus.core.Ints;
import gradus.platform.FileErrors;
import java.io.IOException;
import java.io.InputStream;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The start of a .npy file: a magic string, a version, a length and a Python dictionary.
 *
 * @param shape one size or more, which may be zero
 * @param dataOffset where the values begin
 */
record NpyHeader(Dtype type, ByteOrder order, boolean fortranOrder, List<Long> shape, long dataOffset) {
    private static final String MAGIC = "\u0093NUMPY";
    private static final int MAX_BYTES = 1 << 16;
    private static final int ALIGNMENT = 64;
    private static final String DESCR = "(\\[|['\"][^'\"]*['\"])";
    private static final String FORTRAN_ORDER = "(True|False)";
    private static final String SHAPE = "\\(((?:\\s*+\\d{1,18}+L?\\s*+(?:,|(?=\\)))){0,64})\\s*\\)";

    /**
     * Named by NumPy's codes: the kind (bool, integer, unsigned, float), then the width in bytes. NumPy has no BF16, and
     * saves it as two raw bytes, V2.
     */
    enum Dtype {
        B1,
        I1,
        I2,
        I4,
        I8,
        U1,
        U2,
        U4,
        U8,
        F2,
        F4,
        F8,
        V2;

        final int bytes = name().charAt(1) - '0';

        boolean isInteger() {
            return "BIU".indexOf(name().charAt(0)) >= 0;
        }
    }

    /** Reads the header, and checks it against the file's length. */
    static NpyHeader read(Path file) throws IOException {
        byte[] start;
        try (InputStream in = Files.newInputStream(file)) {
            start = in.readNBytes(MAX_BYTES);
        }
        String text = new String(start, ISO_8859_1);
        if (!text.startsWith(MAGIC)) {
            throw new BadInputException(file + " does not begin as a .npy file does. Save it with numpy.save.");
        }
        if (start.length < 12) {
            throw damaged(file, "is cut short");
        }
        int version = start[6];
        if (version < 1 || version > 3) {
            throw damaged(file, "is of version " + version + ", not 1, 2 or 3");
        }
        ByteBuffer bytes = ByteBuffer.wrap(start).order(ByteOrder.LITTLE_ENDIAN);
        long end = version == 1 ? 10 + bytes.getChar(8) : 12 + Integer.toUnsignedLong(bytes.getInt(8));
        if (end > start.length) {
            throw damaged(file, end > Files.size(file) ? "is cut short" : "is too long for an array of numbers");
        }
        String dictionary = text.substring(0, (int) end);
        String descr = value(file, dictionary, "descr", DESCR, "dtype").replaceAll("['\"]", "");
        var header = new NpyHeader(
                type(file, descr),
                descr.startsWith(">") ? ByteOrder.BIG_ENDIAN : ByteOrder.LITTLE_ENDIAN,
                value(file, dictionary, "fortran_order", FORTRAN_ORDER, "order").equals("True"),
                shape(file, value(file, dictionary, "shape", SHAPE, "shape")),
                end);
        header.requireLength(file);
        return header;
    }

    /** A version 1 header for little-endian values in C order. */
    static byte[] encode(Dtype type, int... shape) {
        String dictionary = "{'descr': '<" + type.name().toLowerCase(Locale.ROOT) + "', 'fortran_order': False, "
                + "'shape': (" + shape[0] + (shape.length == 1 ? "," : ", " + shape[1]) + "), }";
        int total = Ints.roundUp(10 + dictionary.length() + 1, ALIGNMENT);
        String padded = dictionary + " ".repeat(total - 11 - dictionary.length()) + "\n";
        return ByteBuffer.allocate(total)
                .order(ByteOrder.LITTLE_ENDIAN)
                .put(MAGIC.getBytes(ISO_8859_1))
                .put(new byte[] {1, 0})
                .putShort((short) padded.length())
                .put(padded.getBytes(ISO_8859_1))
                .array();
    }

    private void requireLength(Path file) throws IOException {
        BigInteger needed =
                shape.stream().map(BigInteger::valueOf).reduce(BigInteger.valueOf(type.bytes), BigInteger::multiply);
        long present = Files.size(file) - dataOffset;
        int excess = BigInteger.valueOf(present).compareTo(needed);
        if (excess != 0) {
            throw new BadInputException(String.format(
                    Locale.ROOT,
                    "%s is %s: its shape %s needs %,d bytes of values, but it has %,d. %s",
                    file,
                    excess < 0 ? "truncated" : "too long",
                    describe(shape),
                    needed,
                    present,
                    excess < 0 ? "Copy or save it again." : "Save one array to a file."));
        }
    }

    private static Dtype type(Path file, String descr) {
        String code = descr.replaceFirst("^[<>|=]", "");
        if (code.matches("b1|[iu][1248]|f[248]|V2")) {
            return Dtype.valueOf(code.toUpperCase(Locale.ROOT));
        }
        String problem = switch (code.isEmpty() ? '?' : code.charAt(0)) {
            case 'c' -> "complex numbers. Save a.real or abs(a) instead";
            case 'O' -> "pickled Python objects. Save a.astype('float32'), or a.toarray() if a is sparse";
            case '[' -> "a structured array. Convert it with numpy.lib.recfunctions.structured_to_unstructured";
            case 'U', 'S' -> "strings. Save a.astype('float32') instead";
            default -> "the unsupported dtype " + FileErrors.quote(descr) + ". Save a.astype('float32')";
        };
        throw new BadInputException(file + " holds " + problem + ".");
    }

    private static List<Long> shape(Path file, String sizes) {
        List<Long> shape = Pattern.compile("\\d+")
                .matcher(sizes)
                .results()
                .map(size -> Long.valueOf(size.group()))
                .toList();
        if (shape.isEmpty()) {
            throw new BadInputException(file + " holds a scalar, which has no dimensions. Save a.reshape(1, 1).");
        }
        return shape;
    }

    static String describe(List<Long> shape) {
        return shape.toString().replace('[', '(').replace(']', ')');
    }

    private static String value(Path file, String dictionary, String key, String syntax, String name) {
        Matcher matcher =
                Pattern.compile("['\"]" + key + "['\"]\\s*:\\s*" + syntax).matcher(dictionary);
        if (!matcher.find()) {
            throw damaged(file, "has no valid " + name);
        }
        return matcher.group(1);
    }

    private static BadInputException damaged(Path file, String problem) {
        return new BadInputException(file + " has a .npy header that " + problem + ". Copy or save it again.");
    }
}
