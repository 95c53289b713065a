package gradus.labs;

import gradus.harness.results.Estimate;
import gradus.labs.Picture.Lane;
import gradus.labs.Picture.Span;
import gradus.threads.team.Team;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ObjIntConsumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** What each thread of a team did, and when, in one run. */
record Schedule(List<Lane> lanes) {

    /** One thread's record. */
    record Log(long start, List<Span> spans) {

        /** Does the work, and notes it. Steps of one activity in a row become one span. */
        void during(String activity, Runnable work) {
            boolean continues = !spans.isEmpty() && spans.getLast().activity().equals(activity);
            double from = continues ? spans.removeLast().from() : Rounds.since(start);
            work.run();
            spans.add(new Span(activity, from, Rounds.since(start)));
        }
    }

    /** Runs the body on every thread, with its log and its number. A lane is named {@code noun} and that number. */
    static Schedule of(Team team, String noun, ObjIntConsumer<Log> body) {
        List<Lane> lanes = IntStream.range(0, team.size())
                .mapToObj(thread -> new Lane(noun + " " + thread, new ArrayList<>()))
                .toList();
        long start = System.nanoTime();
        team.run(thread -> body.accept(new Log(start, lanes.get(thread).spans()), thread));
        return new Schedule(lanes);
    }

    /** Until the last thread finished. */
    double seconds() {
        return spans().mapToDouble(Span::to).max().orElseThrow();
    }

    /** The part of all the threads' time that went into this activity. */
    double shareOf(String activity) {
        double spent = spans().filter(span -> span.activity().equals(activity))
                .mapToDouble(span -> span.to() - span.from())
                .sum();
        return spent / (seconds() * lanes.size());
    }

    private Stream<Span> spans() {
        return lanes.stream().flatMap(lane -> lane.spans().stream());
    }

    /** Many runs of one case: their milliseconds, and the one to draw. */
    record Runs(Estimate millis, Schedule typical) {
        static Runs of(List<Schedule> runs) {
            return new Runs(Estimate.of(runs, run -> 1e3 * run.seconds()), Rounds.typical(runs, Schedule::seconds));
        }

        /** On the same scale as the case that it is compared with. */
        Picture draw(String title, Runs other, List<String> activities) {
            double seconds = Math.max(typical.seconds(), other.typical.seconds());
            return Picture.measured(title, new Picture.Timeline(seconds, activities, typical.lanes));
        }
    }
}
