package gradus.grading.intake;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.util.List;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;

/** What a file's name tells. */
final class FileNames {
    private static final Pattern SOURCE = Pattern.compile("(?i)\\.(java|cu|cuh)$");
    private static final Pattern ARCHIVE = Pattern.compile("(?i)\\.(zip|jar|tgz|tar(\\.gz|\\.bz2|\\.xz)?|rar|7z)$");

    /** Canvas adds "-1" to a second upload, and a browser " (1)" to a second download. No class is named so. */
    private static final Pattern COPY_NUMBER = Pattern.compile("(-\\d+| ?\\(\\d+\\))+(?=\\.\\w+$)");

    /** Longer than any file system allows. An archive's names are cut to it, since the patterns here backtrack. */
    private static final int LONGEST = 300;

    private FileNames() {}

    static boolean isSource(String name) {
        return SOURCE.matcher(name).find();
    }

    static boolean isArchive(String name) {
        return ARCHIVE.matcher(name).find();
    }

    /** What version control, editors and file managers leave behind. */
    static boolean isLitter(String name) {
        return name.equals("__MACOSX") || (name.startsWith(".") && !name.equals(".."));
    }

    static String withoutExtension(String name) {
        return (isArchive(name) ? ARCHIVE : SOURCE).matcher(name).replaceFirst("");
    }

    static String withoutCopyNumber(String name) {
        return COPY_NUMBER.matcher(name).replaceFirst("");
    }

    /** PowerShell writes backslashes. An absolute path is given a leading "..", since it leads outside too. */
    static List<String> split(String entryName) {
        String relative = entryName.replaceFirst("^([A-Za-z]:)?[/\\\\]+(?=.)", "../");
        return Pattern.compile("[/\\\\]")
                .splitAsStream(relative)
                .filter(name -> !name.isEmpty() && !name.equals("."))
                .map(name -> StringUtils.abbreviateMiddle(name, "...", LONGEST))
                .toList();
    }

    /**
     * Nothing marks a name as UTF-8 or not. A lenient decoder would give the bytes of Müller and of Möller one name, and
     * so merge two students; a one-byte {@code legacy} charset keeps them apart even where it is the wrong one.
     */
    static String decode(byte[] name, Charset legacy) {
        try {
            return UTF_8.newDecoder().decode(ByteBuffer.wrap(name)).toString();
        } catch (CharacterCodingException notUtf8) {
            return new String(name, legacy);
        }
    }
}
