package gradus.grading.intake;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNullElse;

import gradus.grading.intake.Item.Kind;
import gradus.platform.FileErrors;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.SeekableByteChannel;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.zip.CRC32;
import java.util.zip.CheckedInputStream;
import java.util.zip.GZIPInputStream;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveInputStream;
import org.apache.commons.compress.archivers.zip.ZipArchiveEntry;
import org.apache.commons.compress.archivers.zip.ZipArchiveEntry.NameSource;
import org.apache.commons.compress.archivers.zip.ZipArchiveInputStream;
import org.apache.commons.compress.archivers.zip.ZipFile;
import org.apache.commons.compress.compressors.bzip2.BZip2CompressorInputStream;
import org.apache.commons.compress.compressors.gzip.GzipCompressorInputStream;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.channels.FilterSeekableByteChannel;
import org.apache.commons.io.input.ProxyInputStream;
import org.apache.commons.lang3.exception.ExceptionUtils;

/** Lists a zip or a tar within an allowance. Its first bytes tell which it is, since its extension may be wrong. */
final class Archives {
    private static final int TAR_BLOCK = 512;
    private static final int LONGEST_TAR_HEADER = 1 << 16;

    private Archives() {}

    /** A zip's entries are read on demand, so {@code archive} must stay open while they are in use. */
    static List<Item> list(String name, SeekableByteChannel archive, Allowance allowance, Deliverables wanted)
            throws Refusal {
        try {
            InputStream in = new BufferedInputStream(Channels.newInputStream(archive));
            in.mark(TAR_BLOCK);
            byte[] start = in.readNBytes(TAR_BLOCK);
            in.reset();
            List<Item> items;
            if (ZipArchiveInputStream.matches(start, start.length)) {
                items = zip(archive, allowance);
            } else if (GzipCompressorInputStream.matches(start, start.length)) {
                items = tar(new GZIPInputStream(in), allowance, wanted);
            } else if (BZip2CompressorInputStream.matches(start, start.length)) {
                items = tar(new BZip2CompressorInputStream(in, true), allowance, wanted);
            } else if (TarArchiveInputStream.matches(start, start.length)) {
                items = tar(in, allowance, wanted);
            } else {
                throw new Refusal(FileErrors.quote(name) + " is not a zip or a tar.gz. Hand in one of those.");
            }
            return items.stream()
                    .filter(item ->
                            !item.path().isEmpty() && item.path().stream().noneMatch(FileNames::isLitter))
                    .toList();
        } catch (IOException | RuntimeException e) {
            throw refusal(name, e);
        }
    }

    private static List<Item> zip(SeekableByteChannel archive, Allowance allowance) throws IOException {
        ZipIndex index = new ZipIndex(archive, allowance);
        ZipFile zip = ZipFile.builder().setSeekableByteChannel(index).get();
        index.remaining = Long.MAX_VALUE;
        List<ZipArchiveEntry> entries = Collections.list(zip.getEntries());
        allowance.addEntries(entries.size());
        return entries.stream().map(entry -> item(zip, entry)).toList();
    }

    private static Item item(ZipFile zip, ZipArchiveEntry entry) {
        String name = entry.getNameSource() == NameSource.NAME
                ? FileNames.decode(entry.getRawName(), Charset.forName("IBM437"))
                : entry.getName();
        List<String> path = FileNames.split(name);
        if (entry.isUnixSymlink() || name.endsWith("/") || name.endsWith("\\")) {
            return Item.withoutContent(path, entry.isUnixSymlink() ? Kind.SPECIAL : Kind.FOLDER);
        }
        return new Item(path, Kind.FILE, Math.max(entry.getSize(), entry.getCompressedSize()), () -> {
            if (entry.getGeneralPurposeBit().usesEncryption()) {
                throw new Refusal("The zip has a password. Hand in one without.");
            }
            // Reading stops at the declared size, so an entry that understates it fails its checksum.
            try (var in = new CheckedInputStream(zip.getInputStream(entry), new CRC32())) {
                byte[] bytes = in.readNBytes(Math.toIntExact(entry.getSize()));
                if (in.getChecksum().getValue() != entry.getCrc()) {
                    throw new IOException("wrong checksum");
                }
                return bytes;
            } catch (IOException | RuntimeException | NoClassDefFoundError e) { // The last: xz and zstd entries.
                throw refusal(path.getLast(), e);
            }
        });
    }

    /** A tar can be read only from end to end, so whatever may be wanted later is kept now. */
    private static List<Item> tar(InputStream expanded, Allowance allowance, Deliverables wanted) throws IOException {
        BoundedTarInput in = new BoundedTarInput(expanded);
        TarArchiveInputStream tar = new TarArchiveInputStream(in, ISO_8859_1.name());
        List<Item> items = new ArrayList<>();
        for (TarArchiveEntry entry; (entry = tar.getNextEntry()) != null; in.remaining = LONGEST_TAR_HEADER) {
            allowance.addEntries(1);
            allowance.expand(entry.getRealSize());
            allowance.expand(LONGEST_TAR_HEADER - in.remaining);
            allowance.keep(entry.getName().length());
            in.remaining = entry.getRealSize();
            // A pax header's name arrives decoded; any other as one character for each byte.
            String name = ISO_8859_1.newEncoder().canEncode(entry.getName())
                    ? FileNames.decode(entry.getName().getBytes(ISO_8859_1), ISO_8859_1)
                    : entry.getName();
            boolean kept = wanted.mayBeAnswers(name)
                    || FileNames.isSource(name)
                    || FileNames.isArchive(name)
                    || name.endsWith(Roster.FILE);
            if (kind(entry) == Kind.FILE && kept) {
                allowance.keep(entry.getRealSize());
                byte[] bytes = tar.readAllBytes();
                items.add(new Item(FileNames.split(name), Kind.FILE, bytes.length, () -> bytes));
            } else {
                IOUtils.consume(tar);
                items.add(Item.withoutContent(FileNames.split(name), kind(entry)));
            }
        }
        expanded.readNBytes(LONGEST_TAR_HEADER); // The compressor's checksum comes after the padding.
        return items;
    }

    private static Kind kind(TarArchiveEntry entry) {
        boolean link = entry.isSymbolicLink() || entry.isLink();
        boolean device = entry.isFIFO() || entry.isBlockDevice() || entry.isCharacterDevice();
        return link || device ? Kind.SPECIAL : entry.isDirectory() ? Kind.FOLDER : Kind.FILE;
    }

    private static Refusal refusal(String name, Throwable failure) {
        String damaged = FileErrors.quote(name) + " is damaged or cut short. Make the archive again, as a plain zip.";
        return requireNonNullElse(ExceptionUtils.throwableOfType(failure, Refusal.class), new Refusal(damaged));
    }

    /** The library loads a zip's whole table of contents before its entries can be counted. This stops it sooner. */
    private static final class ZipIndex extends FilterSeekableByteChannel<SeekableByteChannel> {
        private final Allowance allowance;
        private long remaining;

        ZipIndex(SeekableByteChannel archive, Allowance allowance) {
            super(archive);
            this.allowance = allowance;
            this.remaining = allowance.indexBytes();
        }

        @Override
        public int read(ByteBuffer into) throws IOException {
            remaining -= into.remaining();
            if (remaining < 0) {
                throw allowance.tooManyEntries();
            }
            return super.read(into);
        }
    }

    /** A tar's header may claim a name of gigabytes, which the library would load. */
    private static final class BoundedTarInput extends ProxyInputStream {
        private long remaining = LONGEST_TAR_HEADER;

        BoundedTarInput(InputStream in) {
            super(in);
        }

        @Override
        protected void afterRead(int bytes) throws IOException {
            remaining -= Math.max(bytes, 0);
            if (remaining < 0) {
                throw new IOException("a header is too long");
            }
        }
    }
}
