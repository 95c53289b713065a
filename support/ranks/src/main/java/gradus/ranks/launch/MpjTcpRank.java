package gradus.ranks.launch;

import gradus.ranks.internal.Link;
import gradus.ranks.internal.MpjLink;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;

/**
 * MPJ Express's cluster device: one JVM for each rank, over TCP. While it starts, each rank listens on all interfaces
 * and trusts whoever connects; MPJ has no setting against that.
 */
final class MpjTcpRank {
    private static final InetAddress LOOPBACK = InetAddress.ofLiteral("127.0.0.1");

    /** MPJ's own default: larger messages wait for their receive. */
    private static final int EAGER_BYTES = 128 << 10;

    private MpjTcpRank() {}

    public static void main(String[] args) {
        JobFolder folder = JobFolder.of(args);
        int rank = Integer.parseInt(args[2]);
        folder.exitAfter(folder.serve(rank, () -> join(folder.path(), rank, folder.ranks())));
    }

    /** {@code MPI.Init} asks a server for its peers' ports. Each rank is its own, and they compare notes in files. */
    private static Link join(Path folder, int rank, int ranks) {
        try (ServerSocket server = new ServerSocket(0, 1, LOOPBACK)) {
            Thread.ofPlatform().daemon().start(() -> introduce(server, folder, rank, ranks));
            String configuration = "#Number of Processes;" + ranks + ";#Protocol Switch Limit;" + EAGER_BYTES
                    + ";#Server Name;" + LOOPBACK.getHostAddress() + ";#Server Port;" + server.getLocalPort();
            ClassLoader loader = MpjInstallation.find().orElseThrow().sharedLoader();
            return new MpjLink(loader, rank, configuration, "niodev");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static void introduce(ServerSocket server, Path folder, int rank, int ranks) {
        try (Socket device = server.accept()) {
            DataInputStream in = new DataInputStream(device.getInputStream());
            in.readUTF();
            int writePort = in.readInt();
            int readPort = in.readInt();
            String address = LOOPBACK.getHostAddress() + "@" + readPort + "@" + writePort + "@" + in.readInt();
            Path draft = Files.writeString(folder.resolve("draft-" + rank), address);
            Files.move(draft, folder.resolve("peer-" + rank), StandardCopyOption.ATOMIC_MOVE);
            StringBuilder peers = new StringBuilder("#Peer Information");
            for (int peer = 0; peer < ranks; peer++) {
                Path note = folder.resolve("peer-" + peer);
                while (!Files.exists(note)) {
                    Thread.sleep(5);
                }
                peers.append(';').append(Files.readString(note));
            }
            new DataOutputStream(device.getOutputStream()).writeUTF(peers.toString());
        } catch (IOException | InterruptedException e) {
            throw new IllegalStateException("rank " + rank + " could not learn its peers' ports", e);
        }
    }
}
