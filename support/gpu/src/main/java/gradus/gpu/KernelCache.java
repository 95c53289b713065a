package gradus.gpu;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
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

    /** Writes under a name of its own and then renames, so that another process sees all of an entry or none. */
    private void write(Path entry, byte[] code) {
        try {
            Path draft = Files.createTempFile(Files.createDirectories(folder), "draft", null);
            try {
                try (OutputStream out = Files.newOutputStream(draft)) {
                    out.write(sha256(code));
                    out.write(code);
                }
                Files.move(draft, entry, StandardCopyOption.ATOMIC_MOVE);
            } finally {
                Files.deleteIfExists(draft);
            }
        } catch (IOException unwritable) {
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
