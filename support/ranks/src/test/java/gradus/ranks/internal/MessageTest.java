package gradus.ranks.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import gradus.ranks.comm.Comm;
import gradus.ranks.comm.Request;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.Size;
import org.junit.jupiter.api.Test;

/** One rank that talks to itself, in pieces of a few bytes. */
class MessageTest {

    private record SmallPieces(Link link, long pieceBytes) implements Link {

        @Override
        public Transfer send(MemorySegment data, int to, int tag) {
            assertThat(data.byteSize()).isLessThanOrEqualTo(pieceBytes);
            return link.send(data, to, tag);
        }

        @Override
        public Transfer receive(MemorySegment data, int from, int tag) {
            return link.receive(data, from, tag);
        }
    }

    private static Comm alone(int pieceBytes) {
        return Comm.world(new SmallPieces(ThreadLink.group(1).getFirst(), pieceBytes), 0, 1, new Activity(() -> {}));
    }

    @Property(tries = 200, seed = "1")
    void piecesOfMessagesWithOneTagDoNotMix(
            @ForAll @Size(max = 5) List<byte @Size(max = 40) []> messages,
            @ForAll @IntRange(min = 1, max = 9) int pieceBytes) {
        Comm self = alone(pieceBytes);
        List<byte[]> copies =
                messages.stream().map(sent -> new byte[sent.length]).toList();
        List<Request> requests = new ArrayList<>();
        messages.forEach(sent -> requests.add(self.startSend(MemorySegment.ofArray(sent), 0, 0)));
        copies.forEach(copy -> requests.add(self.startReceive(MemorySegment.ofArray(copy), 0, 0)));
        Request.all(requests.reversed()).await();
        assertThat(copies).containsExactlyElementsOf(messages);
        assertThat(self.isIdle()).isTrue();
    }

    @Property(seed = "1")
    void anyDisagreementOnLengthIsFound(@ForAll @IntRange(max = 12) int sent, @ForAll @IntRange(max = 12) int wanted) {
        Comm self = alone(4);
        self.startSend(MemorySegment.ofArray(new byte[sent]), 0, 0);
        Request receive = self.startReceive(MemorySegment.ofArray(new byte[wanted]), 0, 0);
        if (sent == wanted) {
            receive.await();
        } else {
            assertThatThrownBy(receive::await).hasMessageContaining("another length");
        }
    }

    @Test
    void piecesCoverAMessageBeyondTheRangeOfAnInt() {
        long[] covered = {0};
        Link counter = new Link() {

            @Override
            public Transfer send(MemorySegment piece, int to, int tag) {
                assertThat(piece.address()).isEqualTo(covered[0]);
                covered[0] += Math.toIntExact(piece.byteSize());
                return piece::byteSize;
            }

            @Override
            public Transfer receive(MemorySegment piece, int from, int tag) {
                throw new UnsupportedOperationException();
            }
        };
        long bytes = (5L << 30) + 3;
        Comm.world(counter, 0, 1, new Activity(() -> {})).send(MemorySegment.NULL.reinterpret(bytes), 0, 0);
        assertThat(covered[0]).isEqualTo(bytes);
    }

    @Test
    void confinedBuffersAndReservedTagsAreRefused() {
        Comm self = alone(4);
        try (Arena confined = Arena.ofConfined()) {
            assertThatThrownBy(() -> self.startSend(confined.allocate(1), 0, 0)).hasMessageContaining("confined");
        }
        assertThatThrownBy(() -> self.startSend(MemorySegment.NULL, 0, Comm.MAX_TAG + 1))
                .isInstanceOf(IndexOutOfBoundsException.class);
    }
}
