package gradus.cli.terminal;

import gradus.core.Words;
import gradus.harness.Doubt;
import gradus.harness.Progress;
import gradus.report.text.Footnotes;
import gradus.report.text.Json;
import gradus.report.text.Table;
import java.io.Console;
import java.io.PrintWriter;
import java.util.List;
import java.util.Objects;
import me.tongfei.progressbar.DelegatingProgressBarConsumer;
import me.tongfei.progressbar.ProgressBar;
import me.tongfei.progressbar.ProgressBarBuilder;
import me.tongfei.progressbar.ProgressBarStyle;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Help.Ansi;

/** A command's output: text for people or one JSON object, with a progress line only on a real terminal. */
public final class Terminal implements Progress, AutoCloseable {
    public static final int WIDTH = 80;
    public static final int LABEL_WIDTH = 10;

    private static final String ERASE_LINE = "\r" + " ".repeat(WIDTH - 1) + "\r";
    private static final String ERASE_LINE_ABOVE = "\033[A\033[2K";

    /** Colours that carry no meaning alone, so plain output loses nothing. */
    public enum Style {
        BOLD(1),
        FAINT(2),
        BAD(31),
        GOOD(32),
        WARNING(33),
        BAR(36);

        private final int code;

        Style(int code) {
            this.code = code;
        }
    }

    private final PrintWriter out;
    private final PrintWriter err;
    private final boolean json;
    private final boolean watched;
    private final boolean coloured;
    private volatile @Nullable ProgressBar progress;

    public Terminal(PrintWriter out, PrintWriter err, boolean json) {
        this.out = out;
        this.err = err;
        this.json = json;
        watched = isWatched();
        coloured = watched && Ansi.AUTO.enabled();
        if (watched) {
            Runtime.getRuntime().addShutdownHook(new Thread(this::hideProgress)); // For Ctrl-C.
        }
    }

    /** The command's answer for programs; printed only under --json. */
    public void result(Object value) {
        close();
        if (json) {
            out.println(Json.text(value));
        }
    }

    /** A line for people; left out under --json. */
    public synchronized void line(String text) {
        if (!json) {
            eraseProgress();
            out.println(text.stripTrailing());
        }
    }

    /** A bold line after an empty one. */
    public void heading(String text) {
        line("\n" + styled(Style.BOLD, text));
    }

    public void error(String message) {
        close();
        error(err, message);
    }

    /** For a person it wraps at spaces, since the screen would break it inside a word. For a log it is one line. */
    public static void error(PrintWriter err, String message) {
        String text = "gradus: " + message;
        (isWatched() ? Words.wrap(text, WIDTH) : List.of(text)).forEach(err::println);
    }

    @SuppressWarnings("SystemConsoleNull") // From JDK 25 on it is null again when there is no terminal.
    private static boolean isWatched() {
        Console console = System.console();
        return console != null && console.isTerminal();
    }

    /** The outcome of a check that found no fault. Only a result with no doubts is called verified. */
    public void verdict(String evidence, List<Doubt> doubts) {
        String label = doubts.isEmpty()
                ? styled(Style.GOOD, "verified")
                : styled(Style.WARNING, Doubt.allowVerdict(doubts) ? "checked" : "doubtful");
        labelled(label, evidence);
        doubts.forEach(doubt -> labelled(styled(Style.WARNING, "caution"), doubt.message()));
    }

    /** Leaves out the notes that {@link #verdict} has printed. */
    public void notes(List<String> notes, List<Doubt> doubts) {
        List<String> printed = doubts.stream().map(Doubt::message).toList();
        notes.stream().filter(note -> !printed.contains(note)).forEach(note -> labelled("note", note));
    }

    /** An item of a list of remarks. It may quote a student. */
    public void remark(String text) {
        labelled("-", 2, Words.printable(text));
    }

    public void busy(String warning) {
        labelled(styled(Style.WARNING, "Busy:"), 6, warning);
    }

    public void labelled(String label, String text) {
        labelled(label, LABEL_WIDTH, text);
    }

    /** A label, then text that wraps within its own column. With no text there is no line. */
    public void labelled(String label, int labelWidth, String text) {
        String unstyled = label.replaceAll("\033\\[\\d+m", "");
        String margin = label + " ".repeat(Math.max(1, labelWidth - unstyled.length()));
        for (String line : Words.wrap(text, WIDTH - labelWidth)) {
            line(margin + line);
            margin = " ".repeat(labelWidth);
        }
    }

    public void print(Table table) {
        List<String> lines = table.lines(WIDTH);
        heading(table.title());
        line(styled(Style.FAINT, lines.getFirst()));
        lines.stream().skip(1).forEach(this::line);
        table.notes().forEach(this::remark);
    }

    public void print(Footnotes notes) {
        if (!notes.lines().isEmpty()) {
            line("");
        }
        notes.lines().forEach(this::remark);
    }

    public String styled(Style style, String text) {
        return coloured ? "\033[" + style.code + "m" + text + "\033[0m" : text;
    }

    /** Whether something can run here, in a word of fixed width. */
    public String readiness(boolean ready) {
        return ready ? styled(Style.GOOD, "ready  ") : styled(Style.FAINT, "skipped");
    }

    public String bar(int length) {
        return styled(Style.BAR, glyph('█', '#').repeat(length));
    }

    public String glyph(char onScreen, char plain) {
        return String.valueOf(watched && System.out.charset().newEncoder().canEncode(onScreen) ? onScreen : plain);
    }

    /** Waits for Enter, but only if a person is there to press it. */
    public void pauseIf(boolean wanted) {
        if (wanted && watched && !json) {
            close();
            // Without echo, so that the prompt always ends in exactly one new line, even if Enter came early.
            var _ = Objects.requireNonNull(System.console()).readPassword(styled(Style.FAINT, "[Enter]"));
            if (coloured) {
                out.print(ERASE_LINE_ABOVE);
                out.flush();
            }
        }
    }

    @Override
    public void expect(int steps) {
        close();
        if (watched) {
            progress = new ProgressBarBuilder()
                    .setInitialMax(steps)
                    .setStyle(ProgressBarStyle.ASCII)
                    .setUpdateIntervalMillis(500)
                    .continuousUpdate()
                    .hideEta()
                    .setConsumer(new DelegatingProgressBarConsumer(this::drawProgress, WIDTH - "^C ".length()))
                    .build();
        }
    }

    @Override
    public void begin(String step) {
        ProgressBar bar = progress;
        if (bar != null) {
            bar.stepBy(bar.getExtraMessage().isEmpty() ? 0 : 1).setExtraMessage(String.format("%-40.40s", step));
        }
    }

    /** Takes the progress line away. */
    @Override
    public void close() {
        ProgressBar bar = progress;
        hideProgress();
        if (bar != null) {
            bar.close();
        }
    }

    private synchronized void hideProgress() {
        eraseProgress();
        progress = null;
    }

    private synchronized void drawProgress(String rendered) {
        if (progress != null) {
            err.print("\r" + rendered);
            err.flush();
        }
    }

    private void eraseProgress() {
        if (progress != null) {
            err.print(ERASE_LINE);
            err.flush();
        }
    }
}
