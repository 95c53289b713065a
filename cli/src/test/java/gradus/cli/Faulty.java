package gradus.cli;

import gradus.core.Rung;
import gradus.core.Settings;
import gradus.core.Tier;
import gradus.core.matmul.CellKey;
import gradus.core.matmul.HostJob;
import gradus.core.matmul.MatmulJob;
import gradus.core.matmul.MatmulVariant;
import gradus.core.matmul.Minima;
import gradus.core.matmul.Shape;
import java.util.Arrays;

/** A rung that a student added with one class and one service line. It is wrong, and its idea is hostile text. */
public final class Faulty implements MatmulVariant {
    public static final String NAME = "<b>faulty</b>";

    @Override
    public Rung rung() {
        return new Rung(NAME, Tier.VECTOR, 99, "=HYPERLINK(\"x\", \"zeros\")");
    }

    @Override
    public MatmulJob prepare(Shape shape, Settings settings) {
        return HostJob.of(shape, (_, _, _, c) -> {
            Arrays.fill(c, 0);
            return Minima.ofKeys(CellKey.of(0, 0), CellKey.of(0, 1), shape.n());
        });
    }
}
