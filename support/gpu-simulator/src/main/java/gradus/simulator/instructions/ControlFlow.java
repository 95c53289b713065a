package gradus.simulator.instructions;

import gradus.simulator.math.MissingInstructionException;
import gradus.simulator.ptx.PtxOperand;
import gradus.simulator.ptx.Scope;
import gradus.simulator.ptx.Statement;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Ranks a function's statements so that lanes which have split will join again as early as they can: both arms of an
 * if come before what follows it, and all of a loop comes before its exits. The text itself is not in that order, since
 * compilers move rare code to the end.
 */
final class ControlFlow {
    private final List<List<Integer>> successors = new ArrayList<>();
    private final List<List<Integer>> predecessors = new ArrayList<>();
    private final int[] ranks;
    private final int[] loopEnds;

    ControlFlow(List<Statement> statements) {
        int count = statements.size();
        statements.forEach(_ -> predecessors.add(new ArrayList<>()));
        for (int i = 0; i < count; i++) {
            successors.add(successorsOf(statements, i));
            for (int next : successors.get(i)) {
                predecessors.get(next).add(i);
            }
        }
        // A statement's key is the place of each loop around it, outermost first, and then its own place.
        int[] order = reversePostorder(), places = new int[count];
        IntStream.range(0, order.length).forEach(place -> places[order[place]] = place);
        int[][] keys = new int[count][0];
        for (int header : order) {
            loopOf(header, places).stream().forEach(member -> keys[member] = append(keys[member], places[header]));
        }
        Integer[] ranked = Arrays.stream(order).boxed().toArray(Integer[]::new);
        Arrays.sort(ranked, (first, second) -> Arrays.compare(keys[first], keys[second]));
        ranks = new int[count];
        loopEnds = new int[count];
        for (int rank = 0; rank < ranked.length; rank++) {
            ranks[ranked[rank]] = rank;
            for (int place : keys[ranked[rank]]) {
                loopEnds[order[place]] = rank;
            }
        }
    }

    int rank(int statement) {
        return ranks[statement];
    }

    int loopEnd(int statement) {
        return loopEnds[statement];
    }

    /** Whether control can also reach the next statement from elsewhere. */
    boolean endsBlock(int statement) {
        return statement + 1 == ranks.length || predecessors.get(statement + 1).size() != 1;
    }

    static int target(PtxOperand label) {
        if (label instanceof PtxOperand.Name(String name, Scope scope)
                && scope.find(name).orElse(null) instanceof Scope.Label(int statement)) {
            return statement;
        }
        throw new MissingInstructionException();
    }

    /** Where a {@code brx.idx} can go. */
    static List<Integer> targets(Statement jump, List<Statement> statements) {
        return statements.get(target(jump.operand(1))).operands().stream()
                .map(ControlFlow::target)
                .toList();
    }

    private static List<Integer> successorsOf(List<Statement> statements, int number) {
        Statement statement = statements.get(number);
        List<Integer> successors = new ArrayList<>(
                switch (statement.opcode()) {
                    case "bra" -> List.of(target(statement.operand(0)));
                    case "brx" -> targets(statement, statements);
                    case "ret", "exit", "trap" -> List.<Integer>of();
                    default -> List.of(number + 1);
                });
        if (statement.guard() != null && !successors.contains(number + 1)) {
            successors.add(number + 1);
        }
        return successors;
    }

    /** The reachable statements, each before all that follow it, except by a jump back to the start of a loop. */
    private int[] reversePostorder() {
        record Visit(int statement, Iterator<Integer> successors) {}
        Deque<Integer> finished = new ArrayDeque<>();
        Deque<Visit> stack =
                new ArrayDeque<>(List.of(new Visit(0, successors.getFirst().iterator())));
        BitSet seen = new BitSet();
        seen.set(0);
        while (!stack.isEmpty()) {
            if (!stack.getFirst().successors.hasNext()) {
                finished.push(stack.pop().statement);
                continue;
            }
            int next = stack.getFirst().successors.next();
            if (!seen.get(next)) {
                seen.set(next);
                stack.push(new Visit(next, successors.get(next).iterator()));
            }
        }
        return finished.stream().mapToInt(Integer::intValue).toArray();
    }

    /** A statement, and all later ones from which control can come back to it. */
    private BitSet loopOf(int header, int[] places) {
        BitSet members = new BitSet();
        members.set(header);
        Deque<Integer> pending = new ArrayDeque<>(predecessors.get(header));
        while (!pending.isEmpty()) {
            int statement = pending.pop();
            if (places[statement] > places[header] && !members.get(statement)) {
                members.set(statement);
                pending.addAll(predecessors.get(statement));
            }
        }
        return members;
    }

    private static int[] append(int[] key, int place) {
        int[] longer = Arrays.copyOf(key, key.length + 1);
        longer[key.length] = place;
        return longer;
    }
}
