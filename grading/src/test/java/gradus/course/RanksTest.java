package gradus.course;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import gradus.course.Exchange.Layer;
import java.util.function.Consumer;
import org.apache.commons.lang3.function.Failable;
import org.assertj.core.api.AbstractThrowableAssert;
import org.junit.jupiter.api.Test;

/** The rules of the two kinds of ranks, and their watch. */
class RanksTest {

    private static AbstractThrowableAssert<?, ?> inWorld(Consumer<Communicator> program) {
        World world = new World(2);
        return assertThatThrownBy(() -> world.run(rank -> program.accept(world.communicator(rank))));
    }

    private static AbstractThrowableAssert<?, ?> onNode(int ranks, Consumer<SharedMemory> program) {
        Node node = new Node(new Layer(ranks, ranks, 1, 1), 2, true);
        return assertThatThrownBy(() -> node.run(rank -> program.accept(node.memory(rank))));
    }

    @Test
    void messagesMatchInOrderAndMoveOnlyAtAWait() {
        Communicator alone = new World(1).communicator(0);
        int[] out = {1, 2}, in = new int[2];
        alone.beginSend(out, 0, 1, 0);
        alone.beginSend(out, 1, 1, 0);
        Communicator.Request first = alone.beginReceive(in, 1, 1, 0);
        alone.receive(in, 0, 1, 0);
        assertThat(in).containsExactly(2, 0);
        first.await();
        assertThat(in).containsExactly(2, 1);
    }

    @Test
    void badMessagesAreRefused() {
        inWorld(world -> world.send(new Object[1], 0, 1, 0)).hasMessageContaining("A buffer must be");
        inWorld(world -> world.send(new int[1], 0, 1, -1)).hasMessageContaining("There is no rank -1");
        inWorld(world -> {
                    world.beginSend(new float[3], 0, 3, 1 - world.rank());
                    world.receive(new float[3], 0, 2, 1 - world.rank());
                })
                .hasMessageContainingAll("differ in type or count", "send float[3]", "receive float[2]");
    }

    @Test
    void waitingForARankThatHasReturnedIsADeadlock() {
        inWorld(world -> {
                    if (world.rank() == 0) {
                        world.receive(new long[2], 0, 2, 1);
                    }
                })
                .hasMessageContainingAll("Deadlock.", "to receive long[2] from rank 1", "rank 1 has returned");
    }

    @Test
    void eachRuleOfARingIsKept() {
        onNode(1, memory -> memory.to(0).publishTail(3)).hasMessageContaining("overrun");
        onNode(1, memory -> memory.to(0).publishTail(-1)).hasMessageContaining("A tail went down");
        onNode(1, memory -> memory.from(0).publishHead(-1)).hasMessageContaining("A head went down");
        onNode(1, memory -> memory.from(0).publishHead(1)).hasMessageContaining("A head passed");
        onNode(1, memory -> {
                    memory.to(0).publishTail(1);
                    memory.to(0).slots()[0] = 7;
                })
                .hasMessageContaining("A race");
    }

    @Test
    void aStrictRingShowsAMessageOnlyBetweenItsTailAndItsHead() {
        SharedMemory memory = new Node(new Layer(1, 1, 1, 1), 2, true).memory(0);
        memory.to(0).slots()[0] = 7;
        assertThat(memory.from(0).slots()[0]).isNaN();
        memory.to(0).publishTail(1);
        assertThat(memory.from(0).slots()[0]).isEqualTo(7);
        memory.from(0).publishHead(memory.from(0).tail());
        assertThat(memory.from(0).slots()[0]).isNaN();
    }

    @Test
    void spinningWithoutIdlingIsStillADeadlock() {
        onNode(2, memory -> {
                    while (memory.from(1 - memory.rank()).tail() == 0) {
                        Thread.onSpinWait();
                    }
                })
                .hasMessageContainingAll("Deadlock.", "for a message from rank 1 (head 0, tail 0: empty)");
    }

    @Test
    void aSlowRankIsNoDeadlock() {
        Node node = new Node(new Layer(2, 2, 1, 1), 1, true);
        node.run(rank -> {
            SharedMemory memory = node.memory(rank);
            if (rank == 0) {
                Failable.run(() -> Thread.sleep(500));
                memory.to(1).publishTail(1);
            }
            while (rank == 1 && memory.from(0).tail() == 0) {
                memory.idle();
            }
        });
        assertThat(node.memory(1).from(0).tail()).isEqualTo(1);
    }
}
