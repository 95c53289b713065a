package gradus.gpu;

import static java.nio.charset.StandardCharsets.UTF_8;

import gradus.core.RunFailedException;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A {@code .cu} file with every header that it includes, directly or not.
 *
 * <p>Files are named from the resource folder {@code gradus/cuda}, here and in {@code #include} lines alike: {@code
 * "search.cuh"}, {@code "tensor/split.cuh"}.
 */
public record KernelSource(String name, String text, SortedMap<String, String> headers) {
    private static final Pattern INCLUDE = Pattern.compile("^\\s*#\\s*include\\s*\"([^\"]+)\"", Pattern.MULTILINE);
    private static final Pattern PTX_FILE = Pattern.compile("(\\.file\\s+\\d+\\s+)\"(.*)\"");

    public static KernelSource load(String name) {
        KernelSource source = new KernelSource(name, read(name), new TreeMap<>());
        source.addHeadersOf(source.text);
        return source;
    }

    /** This source with macros defined before its first line, which keeps its number. */
    public KernelSource defining(Map<String, String> macros) {
        StringBuilder definitions = new StringBuilder();
        new TreeMap<>(macros).forEach((macro, value) -> definitions.append("#define " + macro + " " + value + "\n"));
        return macros.isEmpty() ? this : new KernelSource(name, definitions + "#line 1\n" + text, headers);
    }

    /** Compilers put a folder before the files in a PTX's table of lines. This names them as the source does. */
    byte[] withOwnFileNames(byte[] ptx) {
        List<String> names = Stream.concat(Stream.of(name), headers.keySet().stream())
                .sorted(Comparator.comparingInt(String::length).reversed())
                .toList();
        return PTX_FILE.matcher(new String(ptx, UTF_8))
                .replaceAll(file -> {
                    String path = "/" + file.group(2).replaceAll("\\\\+|\"\\s+\"", "/");
                    String own = names.stream()
                            .filter(each -> path.endsWith("/" + each))
                            .findFirst()
                            .orElse(path);
                    return Matcher.quoteReplacement(file.group(1) + '"' + own + '"');
                })
                .getBytes(UTF_8);
    }

    private void addHeadersOf(String includer) {
        INCLUDE.matcher(includer).results().map(match -> match.group(1)).forEach(header -> {
            if (!headers.containsKey(header)) {
                String contents = read(header);
                headers.put(header, contents);
                addHeadersOf(contents);
            }
        });
    }

    private static String read(String name) {
        try (InputStream in = KernelSource.class.getResourceAsStream("/gradus/cuda/" + name)) {
            if (in == null) {
                throw new RunFailedException(
                        "There is no kernel file " + name + ". Put it in cuda/src/main/resources/gradus/cuda.");
            }
            return new String(in.readAllBytes(), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
