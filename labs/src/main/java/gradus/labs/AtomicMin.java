package gradus.labs;

import static gradus.labs.Explanation.text;

import gradus.core.RunFailedException;
import gradus.core.matmul.AtomicTwoSmallest;
import gradus.core.matmul.Cell;
import gradus.core.matmul.CellKey;
import gradus.core.matmul.SeededMatrix;
import gradus.core.matmul.TwoSmallest;
import gradus.harness.results.Estimate;
import gradus.labs.ForcedSchedule.ForcedStep;
import gradus.labs.Picture.Grid;
import gradus.labs.Picture.Row;
import gradus.threads.team.Team;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;

/**
 * Threads search one row of cells for its smallest, in four ways. The racy way keeps value and index in two fields, and
 * is shown, under a forced schedule, with one thread's value beside another's index. The three right ways are then timed.
 *
 * <p>{@code ./gradus lab atomic-min}
 */
final class AtomicMin implements Lab<AtomicMin.Measured> {
    /** Only a search's last updates can spoil its answer, so there are many short searches. */
    private static final int RACE_CELLS = 64;

    private static final float[] TWO_CELLS = {5, 2};
    private static final int TIMED_CELLS = 1 << 18;
    private static final int TILE = 1024;

    /** How threads share the smallest cell so far. */
    enum Way {
        RACY("two fields, no lock"),
        LOCK("a lock"),
        CAS("CAS on one key"),
        LOCAL("local, then CAS");

        static final List<Way> RIGHT = List.of(LOCK, CAS, LOCAL);

        final String label;

        Way(String label) {
            this.label = label;
        }
    }

    /**
     * One way's wrong answers.
     *
     * @param torn a value with the index of another cell
     * @param lost a whole cell, but not the smallest
     * @param example a torn answer in words, or empty
     */
    record Mistakes(Way way, int torn, int lost, String example) {}

    /** Rates are in millions of cells a second. */
    record Measured(
            LabThreads threads,
            Tear forced,
            int races,
            List<Mistakes> mistakes,
            Map<Way, Estimate> random,
            Map<Way, Estimate> falling) {}

    /** The racy way's steps on two cells, and its answer. */
    record Tear(List<ForcedStep> steps, Cell answer) {}

    /** What the threads of one search share, and the four ways to offer it some cells. */
    private static final class Search {
        private volatile float value = Float.POSITIVE_INFINITY;
        private volatile int index;
        private final TwoSmallest underLock = new TwoSmallest();
        private final AtomicTwoSmallest atomic = new AtomicTwoSmallest();

        /** Volatile makes each field's write visible. It does not make the test and the two writes one step. */
        void racy(float[] cells, int from, int to) {
            for (int i = from; i < to; i++) {
                if (cells[i] < value) {
                    value = cells[i];
                    index = i;
                }
            }
        }

        void locked(float[] cells, int from, int to) {
            for (int i = from; i < to; i++) {
                synchronized (this) {
                    underLock.offer(cells[i], i);
                }
            }
        }

        void cas(float[] cells, int from, int to) {
            for (int i = from; i < to; i++) {
                atomic.offerKey(CellKey.of(cells[i], i));
            }
        }

        /** What the rungs do. */
        void local(float[] cells, int from, int to) {
            TwoSmallest own = new TwoSmallest();
            own.offerRange(cells, from, to);
            atomic.merge(own);
        }
    }

    @Override
    public Card card() {
        return new Card(
                "atomic-min",
                Level.SECOND_COURSE,
                "a shared minimum and its index",
                "Threads share two volatile fields, and each runs:\nif (cell[i] < value) { value = cell[i]; index = i; }\n"
                        + "Can the answer be wrong? And which cure is fastest: a lock, compare-and-set, or sharing less?",
                List.of(
                        "Volatile makes each write visible. It does not make the test and the two writes one"
                                + " step. If another thread comes in between, the answer is torn: it has one cell's value"
                                + " and another cell's index. Or it is lost: a larger cell overwrites the smallest.",
                        "A lock makes the three one step. So does a compare-and-set (CAS) on one 64-bit key that"
                                + " holds both value and index. The fastest cure is to share less: each thread searches a"
                                + " tile alone, and offers only its result."));
    }

    @Override
    public Measured measure(Setup setup) {
        float[] random = new SeededMatrix(1, TIMED_CELLS, SeededMatrix.Fill.UNIFORM, setup.seed())
                .toMatrix()
                .values();
        try (Team team = new Team(setup.settings().threads())) {
            float[] few = falling(RACE_CELLS);
            Map<Way, List<Cell>> answers = Rounds.run(
                    Math.min(setup.seconds() / 3, 2), List.of(Way.values()), way -> search(team, way, few, 1));
            List<Mistakes> mistakes = new ArrayList<>();
            answers.forEach((way, cells) -> mistakes.add(mistakes(way, cells, few)));
            return new Measured(
                    setup.threads(),
                    tear(),
                    Rounds.of(answers, Way.RACY).size(),
                    mistakes,
                    time(team, random, setup.seconds() / 3),
                    time(team, falling(TIMED_CELLS), setup.seconds() / 3));
        }
    }

    /** Thread B's whole update comes between A's two writes. */
    static Tear tear() {
        Search shared = new Search();
        shared.value = 9;
        List<ForcedStep> steps =
                ForcedSchedule.run("AABBBA", () -> text("%.0f, %d", shared.value, shared.index), turns -> {
                    int i = turns.thread() - 'A';
                    turns.step(() -> text("%.0f < value is %b", TWO_CELLS[i], TWO_CELLS[i] < shared.value));
                    turns.step(() -> {
                        shared.value = TWO_CELLS[i];
                        return text("value = %.0f", TWO_CELLS[i]);
                    });
                    turns.step(() -> "index = " + (shared.index = i));
                });
        return new Tear(steps, new Cell(shared.value, 0, shared.index));
    }

    private static boolean isTorn(Cell answer) {
        return answer.value() != TWO_CELLS[answer.col()];
    }

    /** Threads draw tiles from one counter, so they all reach the end together. */
    private static Cell search(Team team, Way way, float[] cells, int tile) {
        Search search = new Search();
        AtomicInteger next = new AtomicInteger();
        team.run(_ -> {
            for (int from = next.getAndAdd(tile); from < cells.length; from = next.getAndAdd(tile)) {
                switch (way) {
                    case RACY -> search.racy(cells, from, from + tile);
                    case LOCK -> search.locked(cells, from, from + tile);
                    case CAS -> search.cas(cells, from, from + tile);
                    case LOCAL -> search.local(cells, from, from + tile);
                }
            }
        });
        return switch (way) {
            case RACY -> new Cell(search.value, 0, search.index);
            case LOCK -> search.underLock.minima(cells.length).first();
            case CAS, LOCAL -> search.atomic.minima(cells.length).first();
        };
    }

    static Mistakes mistakes(Way way, List<Cell> answers, float[] falling) {
        int torn = 0, lost = 0;
        String example = "";
        for (Cell answer : answers) {
            if (answer.value() != falling[answer.col()]) {
                torn++;
                example = text(
                        "One search gave the value %.0f at index %d, but that cell holds %.0f.",
                        answer.value(), answer.col(), falling[answer.col()]);
            } else if (answer.col() != falling.length - 1) {
                lost++;
            }
        }
        return new Mistakes(way, torn, lost, example);
    }

    private static Map<Way, Estimate> time(Team team, float[] cells, double budget) {
        TwoSmallest reference = new TwoSmallest();
        reference.offerRange(cells, 0, cells.length);
        return Rounds.estimate(budget, Way.RIGHT, way -> {
            long start = System.nanoTime();
            Cell answer = search(team, way, cells, TILE);
            double seconds = Rounds.since(start);
            if (!answer.equals(reference.minima(cells.length).first())) {
                throw new RunFailedException("The search with " + way.label + " found " + answer + ", which is wrong.");
            }
            return cells.length / seconds / 1e6;
        });
    }

    /** The worst case: every cell is the smallest so far. */
    private static float[] falling(int count) {
        float[] cells = new float[count];
        for (int i = 0; i < count; i++) {
            cells[i] = count - i;
        }
        return cells;
    }

    @Override
    public List<Picture> draw(Measured measured) {
        List<Row> rows = measured.mistakes.stream()
                .map(row -> new Row(
                        List.of(row.way.label, text("%,d", row.torn), text("%,d", row.lost)), row.torn + row.lost > 0))
                .toList();
        String title =
                text("Wrong answers in %,d searches by %d free threads", measured.races, measured.threads.count());
        return List.of(
                ForcedSchedule.draw(
                        "Two threads search the cells 5 and 2",
                        "value, index",
                        measured.forced.steps,
                        isTorn(measured.forced.answer)),
                Picture.measured(title, new Grid(List.of("way", "torn", "lost"), rows))
                        .noting("Torn: one cell's value with another's index. Lost: not the smallest cell.\n"
                                + measured.mistakes.getFirst().example),
                Picture.medians("Random values: million cells a second", measured.random, way -> way.label),
                Picture.medians("Falling values: million cells a second", measured.falling, way -> way.label)
                        .noting("Every cell is a new minimum. The racy way is not timed: it is wrong."));
    }

    @Override
    public Explanation explain(Measured measured) {
        Mistakes racy = measured.mistakes.getFirst();
        int others = measured.mistakes.stream()
                .skip(1)
                .mapToInt(row -> row.torn + row.lost)
                .sum();
        String cure = others == 0
                ? "Neither the lock nor the CAS gave a wrong answer."
                : "The ways that should be right gave " + others + " wrong answers. That is a fault in Gradus.";
        String free = racy.torn + racy.lost == 0
                ? text(
                        "Left alone, all %,d racy searches were right, which proves nothing: the window is a few nanoseconds wide.",
                        measured.races)
                : text(
                        "Left alone, in %,d racy searches, %,d answers were torn and %,d were lost.",
                        measured.races, racy.torn, racy.lost);
        Cell forced = measured.forced.answer;
        return new Explanation(
                isTorn(forced),
                List.of(
                        text(
                                "The lab forced an order, and the search gave %.0f at index %d. That cell holds %.0f.",
                                forced.value(), forced.col(), TWO_CELLS[forced.col()]),
                        free + " " + cure,
                        speed(measured)));
    }

    private static String speed(Measured measured) {
        Estimate local = Rounds.of(measured.falling, Way.LOCAL);
        Estimate lock = Rounds.of(measured.falling, Way.LOCK), cas = Rounds.of(measured.falling, Way.CAS);
        String verdict = text(
                "On falling values, searching locally was %.1f times as fast as the lock and %.1f times as fast as the CAS.%s",
                local.over(lock),
                local.over(cas),
                Stream.of(lock, cas).allMatch(local::isClearlyAbove)
                        ? " It touches shared memory once a tile, not once a cell."
                        : " Within the noise, it was not clearly faster than both.");
        Estimate casOnRandom = Rounds.of(measured.random, Way.CAS);
        return casOnRandom.isClearlyAbove(cas)
                ? text(
                        "%s The CAS ran %.1f times as fast on random values, where it nearly always only reads.",
                        verdict, casOnRandom.over(cas))
                : verdict;
    }
}
