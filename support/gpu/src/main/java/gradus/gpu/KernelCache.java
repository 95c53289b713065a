package gradus.gpu;

import static org.apache.commons.codec.digest.DigestUtils.sha256Hex;

import gradus.core.GradusException;
import gradus.platform.AtomicFile;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;

/**
 * Compiled kernels on disk. An entry is named by a hash of all that went into it, and holds the code in gzip
 * format, which has a checksum. The cache only saves time: whatever goes wrong with it, the kernel is compiled again.
 */
record KernelCache(Path folder) {
    private static final String FORMAT = "kernels-v2";

    static KernelCache ofUser() {
        Path root = Stream.of("XDG_CACHE_HOME", "LOCALAPPDATA")
                .map(System::getenv)
                .filter(Objects::nonNull)
                .map(Path::of)
                .filter(Path::isAbsolute)
                .findFirst()
                .orElseGet(() -> Path.of(System.getProperty("user.home"), ".cache"));
        return new KernelCache(root.resolve("gradus").resolve(FORMAT));
    }

    /** The code of a source for a target, from the cache if it is there. */
    byte[] compile(KernelCompiler compiler, KernelSource source, String target) {
        List<String> key = new ArrayList<>(List.of(compiler.name(), source.name(), source.text()));
        key.addAll(compiler.options(target));
        source.headers().forEach((name, text) -> key.addAll(List.of(name, text)));
        return get(key, () -> compiler.compile(source, target));
    }

    byte[] get(List<String> key, Supplier<byte[]> compiler) {
        Path entry = folder.resolve(sha256Hex(String.join("\0", key)));
        try (InputStream stored = Files.newInputStream(entry)) {
            return new GZIPInputStream(stored).readAllBytes();
        } catch (IOException absentOrCorrupt) {
            byte[] code = compiler.get();
            write(entry, code);
            return code;
        }
    }

    /** Another process sees all of an entry or none. */
    private void write(Path entry, byte[] code) {
        try {
            Files.createDirectories(folder);
            AtomicFile.writePrivate(entry, draft -> {
                try (OutputStream out = new GZIPOutputStream(Files.newOutputStream(draft))) {
                    out.write(code);
                }
            });
        } catch (IOException | GradusException unwritable) {
            // The next run compiles again.
        }
    }
}
