package gradus.simulator.ptx;

import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One instruction as it is written, such as {@code @%p1 ld.global.f32 %f1, [%rd2+4]}.
 *
 * @param guard the predicate that a thread needs to take part
 * @param words the opcode and its modifiers: ld, global and f32
 */
public record Statement(@Nullable PtxOperand guard, List<String> words, List<PtxOperand> operands, SourceLine line) {

    public String opcode() {
        return words.getFirst();
    }

    public boolean has(String modifier) {
        return words.contains(modifier);
    }

    /** The first modifier that is one of these, or else "". */
    public String oneOf(String... modifiers) {
        return words.stream().filter(List.of(modifiers)::contains).findFirst().orElse("");
    }

    /** The type suffixes. Where there are two, the result's comes first. */
    public List<PtxType> types() {
        return words.stream().map(PtxType::named).flatMap(Optional::stream).toList();
    }

    /** The type of the inputs. */
    public PtxType type() {
        return types().isEmpty() ? PtxType.B32 : types().getLast();
    }

    public Space space() {
        return words.stream()
                .map(Space::named)
                .flatMap(Optional::stream)
                .findFirst()
                .orElse(Space.GENERIC);
    }

    public PtxOperand operand(int number) {
        return operands.get(number);
    }

    /** The members of an operand in braces, or else the operand alone. */
    public List<PtxOperand> members(int number) {
        return operand(number) instanceof PtxOperand.Group group ? group.members() : List.of(operand(number));
    }

    public String fullName() {
        return String.join(".", words);
    }
}
