package gradus.gpu;

import gradus.core.GradusException;
import gradus.platform.AtomicFile;
import gradus.platform.Sha256;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Compiled kernels on disk. An entry is named by a hash of all that went into it, and holds a checksum and then the
 * code. The cache only saves time: whatever goes wrong with it, the kernel is compiled again.
 */
record KernelCache(Path folder) {
    private static final String FORMAT = "kernels-v1";
    private static final int CHECKSUM_BYTES = 32;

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
        Path entry = folder.resolve(Sha256.of(String.join("\0", key)));
        return read(entry).orElseGet(() -> {
            byte[] code = compiler.get();
            write(entry, code);
            return code;
        });
    }

    private static Optional<byte[]> read(Path entry) {
        try {
            byte[] stored = Files.readAllBytes(entry);
            byte[] code = Arrays.copyOfRange(stored, Math.min(CHECKSUM_BYTES, stored.length), stored.length);
            return Arrays.equals(sha256(code), Arrays.copyOf(stored, CHECKSUM_BYTES))
                    ? Optional.of(code)
                    : Optional.empty();
        } catch (IOException absent) {
            return Optional.empty();
        }
    }

    /** Another process sees all of an entry or none. */
    private void write(Path entry, byte[] code) {
        try {
            Files.createDirectories(folder);
            AtomicFile.writePrivate(
                    entry, draft -> Files.write(Files.write(draft, sha256(code)), code, StandardOpenOption.APPEND));
        } catch (IOException | GradusException unwritable) {
            // The next run compiles again.
        }
    }

    private static byte[] sha256(byte[] bytes) {
        return Sha256.newDigest().digest(bytes);
    }
}
