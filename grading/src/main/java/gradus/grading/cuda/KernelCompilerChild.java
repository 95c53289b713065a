package gradus.grading.cuda;

import gradus.core.RunFailedException;
import gradus.gpu.Gpu;
import gradus.gpu.KernelSource;
import gradus.grading.child.ChildLoop;
import gradus.grading.child.ChildLoop.Refusal;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.SortedMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Compiles into the shared memory, and answers with the length. The arguments are a folder and the
 * kernel's file. The request is the file that is wanted: {@link KernelCallee#PTX} or machine code.
 */
final class KernelCompilerChild {
    private static final int SHOWN_LINES = 24;

    private KernelCompilerChild() {}

    public static void main(String[] args) throws IOException, InterruptedException {
        ChildLoop.serve((words, exchange) -> {
            byte[] code = compile(Path.of(args[0]), args[1], words.getFirst().equals(KernelCallee.PTX));
            if (code.length > exchange.byteSize()) {
                throw new Refusal("Its compiled code is over " + (exchange.byteSize() >> 20) + " MB.");
            }
            exchange.copyFrom(MemorySegment.ofArray(code));
            return String.valueOf(code.length);
        });
    }

    private static byte[] compile(Path folder, String entry, boolean forSimulator) throws IOException {
        SortedMap<String, String> headers = KernelFiles.givenHeaders();
        try (Stream<Path> files = Files.list(folder)) {
            for (Path file : files.filter(path -> !path.endsWith(entry)).toList()) {
                headers.put(String.valueOf(file.getFileName()), Files.readString(file));
            }
        }
        Gpu gpu = KernelCallee.gpu(forSimulator);
        try {
            return gpu.compile(new KernelSource(entry, Files.readString(folder.resolve(entry)), headers));
        } catch (RunFailedException e) {
            throw new Refusal(String.valueOf(e.getMessage())
                    .lines()
                    .skip(1)
                    .filter(line -> !line.isBlank())
                    .limit(SHOWN_LINES)
                    .map(line -> "\n" + line.replace('\t', ' '))
                    .collect(Collectors.joining("", "It does not compile.", "")));
        }
    }
}
