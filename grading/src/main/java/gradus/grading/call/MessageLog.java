package gradus.grading.call;

import gradus.course.Communicator;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;

/** What each rank sent, received and waited for during one product, and what that would cost on a network. */
final class MessageLog {
    /** Smaller messages carry keys or counts, not parts of a matrix. */
    private static final int BULK_BYTES = 1024;

    private static final class Message {
        final int from, to;
        long bytes;
        int endsBegun;
        boolean counts, delivered;

        Message(int from, int to) {
            this.from = from;
            this.to = to;
        }
    }

    /** A call of one rank. The nth send from one rank to another meets the nth receive. */
    private record Call(int from, int to, int nth, long bytes, boolean sends, boolean waits) {}

    private final List<List<Call>> calls = new ArrayList<>();

    /** Call it for each rank in turn. */
    Communicator recording(Communicator real) {
        List<Call> own = new ArrayList<>();
        calls.add(own);
        int[] sent = new int[real.size()], received = new int[real.size()];
        return new Communicator() {
            @Override
            public int rank() {
                return real.rank();
            }

            @Override
            public int size() {
                return real.size();
            }

            @Override
            public Request beginSend(Object buffer, int offset, int count, int destination) {
                Request request = real.beginSend(buffer, offset, count, destination);
                long bytes = (long) NumberArrays.bytesOfElement(buffer.getClass()) * count;
                return logged(request, new Call(rank(), destination, sent[destination]++, bytes, true, false));
            }

            @Override
            public Request beginReceive(Object buffer, int offset, int count, int source) {
                Request request = real.beginReceive(buffer, offset, count, source);
                return logged(request, new Call(source, rank(), received[source]++, 0, false, false));
            }

            private Request logged(Request request, Call begin) {
                own.add(begin);
                return () -> {
                    own.add(new Call(begin.from, begin.to, begin.nth, 0, false, true));
                    request.await();
                };
            }
        };
    }

    /**
     * The messages, their bytes, the longest chain, and the most ranks that one rank sends to or receives from.
     *
     * @param which "bulk"; "final", for the small messages after a rank's last bulk one; or "all"
     */
    List<Long> measure(String which) {
        Map<List<Integer>, Message> messages = new LinkedHashMap<>();
        Function<Call, Message> messageOf = call ->
                messages.computeIfAbsent(List.of(call.from, call.to, call.nth), _ -> new Message(call.from, call.to));
        for (List<Call> own : calls) {
            boolean bulkFollows = false;
            for (Call call : own.reversed().stream().filter(Call::sends).toList()) {
                Message message = messageOf.apply(call);
                bulkFollows |= call.bytes >= BULK_BYTES;
                message.bytes = call.bytes;
                message.counts = call.from != call.to
                        && switch (which) {
                            case "bulk" -> call.bytes >= BULK_BYTES;
                            case "final" -> !bulkFollows && call.bytes > 0;
                            default -> true;
                        };
            }
        }
        List<Message> counted =
                messages.values().stream().filter(message -> message.counts).toList();
        return List.of(
                (long) counted.size(),
                counted.stream().mapToLong(message -> message.bytes).sum(),
                longestChain(messageOf),
                Math.max(partners(counted, message -> message.from), partners(counted, message -> message.to)));
    }

    private static long partners(List<Message> messages, Function<Message, Integer> rank) {
        Map<Integer, Set<Integer>> others = new HashMap<>();
        messages.forEach(each ->
                others.computeIfAbsent(rank.apply(each), _ -> new HashSet<>()).add(each.from ^ each.to));
        return others.values().stream().mapToLong(Set::size).max().orElse(0);
    }

    /**
     * Replays the calls in rounds. In one round a rank can send one message and receive one, and a message goes only once
     * both its ends have begun. Messages that do not count take no time.
     */
    private long longestChain(Function<Call, Message> messageOf) {
        int[] next = new int[calls.size()];
        List<Message> ready = new ArrayList<>();
        for (long rounds = 0; ; rounds++) {
            for (boolean moved = true; moved; ) {
                moved = false;
                for (int rank = 0; rank < next.length; rank++) {
                    while (next[rank] < calls.get(rank).size()
                            && passes(calls.get(rank).get(next[rank]), messageOf, ready)) {
                        next[rank]++;
                        moved = true;
                    }
                }
            }
            if (ready.isEmpty()) {
                return rounds;
            }
            BitSet sending = new BitSet(), receiving = new BitSet();
            for (Message message : ready) {
                if (!sending.get(message.from) && !receiving.get(message.to)) {
                    sending.set(message.from);
                    receiving.set(message.to);
                    message.delivered = true;
                }
            }
            ready.removeIf(message -> message.delivered);
        }
    }

    private static boolean passes(Call call, Function<Call, Message> messageOf, List<Message> ready) {
        Message message = messageOf.apply(call);
        if (!call.waits && ++message.endsBegun == 2) {
            message.delivered = !message.counts;
            if (message.counts) {
                ready.add(message);
            }
        }
        return !call.waits || message.delivered;
    }
}
