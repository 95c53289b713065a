package gradus.gpu;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class KernelCacheTest {
    private static final List<String> KEY = List.of("source", "options");

    private final byte[] code = new byte[200_000];
    private final AtomicInteger compilations = new AtomicInteger();

    @TempDir
    Path folder;

    KernelCacheTest() {
        new Random(1).nextBytes(code);
    }

    @Test
    void compilesOnceForEachKey() {
        assertThat(get(folder, KEY)).isEqualTo(code);
        assertThat(get(folder, KEY)).isEqualTo(code);
        assertThat(compilations).hasValue(1);

        get(folder, List.of("sourceo", "ptions"));
        assertThat(compilations).hasValue(2);
    }

    @Test
    void replacesACorruptEntry() throws IOException {
        get(folder, KEY);
        Path entry = entries().getFirst();
        byte[] good = Files.readAllBytes(entry), flipped = good.clone();
        flipped[1000] ^= 1;

        for (byte[] corrupt : List.of(new byte[0], Arrays.copyOf(good, 9), Arrays.copyOf(good, 5000), flipped)) {
            Files.write(entry, corrupt);
            assertThat(get(folder, KEY)).isEqualTo(code);
            assertThat(entry).hasBinaryContent(good);
        }
    }

    @Test
    void worksWithoutAFolder() throws IOException {
        Path underAFile = Files.createFile(folder.resolve("file")).resolve("cache");
        assertThat(get(underAFile, KEY)).isEqualTo(code);
    }

    /** The cache takes no lock and keeps nothing in memory, so threads meet just as processes do. */
    @Test
    void writersAtOnceLeaveOneWholeEntry() throws Exception {
        List<Thread> writers = IntStream.range(0, 8)
                .mapToObj(_ -> Thread.ofPlatform().start(() -> get(folder, KEY)))
                .toList();
        for (Thread writer : writers) {
            writer.join();
        }
        compilations.set(0);

        assertThat(entries()).hasSize(1);
        assertThat(get(folder, KEY)).isEqualTo(code);
        assertThat(compilations).hasValue(0);
    }

    private byte[] get(Path cache, List<String> key) {
        return new KernelCache(cache).get(key, () -> {
            compilations.incrementAndGet();
            return code;
        });
    }

    private List<Path> entries() throws IOException {
        try (Stream<Path> files = Files.list(folder)) {
            return files.toList();
        }
    }
}
