package gradus.gpu;

import static java.nio.charset.StandardCharsets.UTF_8;

import gradus.core.GradusException;
import gradus.platform.AtomicFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Arrays;
import java.util.HexFormat;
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

    byte[] get(List<String> key, Supplier<byte[]> compiler) {
        Path entry = folder.resolve(
                HexFormat.of().formatHex(sha256(String.join("\0", key).getBytes(UTF_8))));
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
        try {
            return MessageDigest.getInstance("SHA-256").digest(bytes);
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("every JDK has SHA-256", e);
        }
    }
}
