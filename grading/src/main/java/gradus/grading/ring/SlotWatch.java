package gradus.grading.ring;

import static java.lang.constant.ConstantDescs.CD_float;
import static java.lang.constant.ConstantDescs.CD_int;
import static java.lang.constant.ConstantDescs.CD_void;

import gradus.course.SharedMemory;
import gradus.course.SharedMemory.Incoming;
import gradus.course.SharedMemory.Outgoing;
import gradus.grading.schedule.ScheduledCalls;
import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassTransform;
import java.lang.classfile.Instruction;
import java.lang.classfile.Opcode;
import java.lang.classfile.instruction.InvokeInstruction;
import java.lang.constant.ClassDesc;
import java.lang.constant.MethodTypeDesc;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * Finds the lines of a race on a ring. A failed case is run again on rewritten classes, which tell this class of each
 * access to a float array. Each end of a strict ring has an array of its own, so only one thread touches an {@link End}.
 */
public final class SlotWatch {
    private static final ClassDesc SELF = ClassDesc.of(SlotWatch.class.getName());
    private static final Map<float[], End> ENDS = Collections.synchronizedMap(new IdentityHashMap<>());
    private static final AtomicReference<@Nullable String> FIRST_RACE = new AtomicReference<>();

    /** One end of a ring, which passes each call on and notes what its rank then knows. */
    private static final class End implements Outgoing, Incoming {
        final SharedMemory memory;
        final int peer;
        final boolean sends;

        /** Its own counter as published, and the other end's as last read. */
        long published, seen;

        final String[] handedOverAt;

        End(SharedMemory memory, int peer, boolean sends) {
            this.memory = memory;
            this.peer = peer;
            this.sends = sends;
            handedOverAt = new String[memory.capacity()];
        }

        @Override
        public float[] slots() {
            return sends ? memory.to(peer).slots() : memory.from(peer).slots();
        }

        @Override
        public long head() {
            seen = memory.to(peer).head();
            return seen;
        }

        @Override
        public long tail() {
            seen = memory.from(peer).tail();
            return seen;
        }

        @Override
        public void publishTail(long tail) {
            memory.to(peer).publishTail(tail);
            publish(tail);
        }

        @Override
        public void publishHead(long head) {
            memory.from(peer).publishHead(head);
            publish(head);
        }

        private void publish(long counter) {
            for (long message = Math.max(published, counter - handedOverAt.length); message < counter; message++) {
                handedOverAt[(int) (message % handedOverAt.length)] = place();
            }
            published = counter;
        }

        void touch(int index) {
            int slot = index / memory.slotFloats();
            boolean inFlight = Math.floorMod(slot - (sends ? seen : published), memory.capacity())
                    < (sends ? published - seen : seen - published);
            if (index >= 0 && slot < memory.capacity() && inFlight == sends) {
                FIRST_RACE.compareAndSet(null, story(slot));
            }
        }

        private String story(int slot) {
            String rank = "rank " + memory.rank(), other = "rank " + peer;
            return (sends ? "write" : "read") + "\n"
                    + (handedOverAt[slot] == null
                            ? rank + " had not seen the tail pass slot " + slot + ";"
                            : rank + " published the " + (sends ? "tail" : "head") + " at " + handedOverAt[slot]
                                    + ", which gave slot " + slot + " away;")
                    + "\n" + other + " may " + (sends ? "read" : "write") + " that slot at any moment;\n"
                    + rank + (sends ? " wrote" : " read") + " it at " + place() + ".";
        }
    }

    private SlotWatch() {}

    public static float load(float[] array, int index) {
        touch(array, index, false);
        return array[index];
    }

    public static void store(float[] array, int index, float value) {
        touch(array, index, true);
        array[index] = value;
    }

    public static void arraycopy(Object from, int start, Object to, int at, int length) {
        if (length > 0) {
            touch(from, start, false);
            touch(to, at, true);
        }
        System.arraycopy(from, start, to, at, length);
    }

    static byte[] rewrite(byte[] bytes, ClassFile files) {
        ClassDesc floats = CD_float.arrayType();
        return files.transformClass(files.parse(bytes), ClassTransform.transformingMethodBodies((code, element) -> {
            switch (element) {
                case Instruction load
                when load.opcode() == Opcode.FALOAD ->
                    code.invokestatic(SELF, "load", MethodTypeDesc.of(CD_float, floats, CD_int));
                case Instruction store
                when store.opcode() == Opcode.FASTORE ->
                    code.invokestatic(SELF, "store", MethodTypeDesc.of(CD_void, floats, CD_int, CD_float));
                case InvokeInstruction call
                when call.name().equalsString("arraycopy")
                        && call.owner().asInternalName().equals("java/lang/System") ->
                    code.invokestatic(SELF, "arraycopy", call.typeSymbol());
                default -> code.with(element);
            }
        }));
    }

    static void reset() {
        ENDS.clear();
        FIRST_RACE.set(null);
    }

    /** "read" or "write", and then the story; empty if there was no race. */
    static String firstRace() {
        return Objects.requireNonNullElse(FIRST_RACE.get(), "");
    }

    static SharedMemory watching(SharedMemory real) {
        return new Watched(real, real.rank(), real.capacity(), real.slotFloats());
    }

    private record Watched(SharedMemory real, int rank, int capacity, int slotFloats) implements SharedMemory {
        @Override
        public Outgoing to(int receiver) {
            return ENDS.computeIfAbsent(real.to(receiver).slots(), _ -> new End(real, receiver, true));
        }

        @Override
        public Incoming from(int sender) {
            return ENDS.computeIfAbsent(real.from(sender).slots(), _ -> new End(real, sender, false));
        }

        @Override
        public void idle() {
            real.idle();
        }
    }

    private static void touch(Object array, int index, boolean writes) {
        End end = array instanceof float[] floats ? ENDS.get(floats) : null;
        if (end != null && end.sends == writes) {
            end.touch(index);
        }
    }

    private static String place() {
        return ScheduledCalls.placeOf(Thread.currentThread()).orElse("?");
    }
}
