package gradus.simulator.math;

import gradus.simulator.ptx.Statement;

/** PTX's rounding modes. */
enum Rounding {
    NEAREST_EVEN,
    NEAREST_AWAY,
    TOWARD_ZERO,
    DOWN,
    UP;

    static Rounding of(Statement statement) {
        return switch (statement.oneOf("rna", "rz", "rzi", "rm", "rmi", "rp", "rpi")) {
            case "rna" -> NEAREST_AWAY;
            case "rz", "rzi" -> TOWARD_ZERO;
            case "rm", "rmi" -> DOWN;
            case "rp", "rpi" -> UP;
            default -> NEAREST_EVEN;
        };
    }

    double toInteger(double x) {
        return switch (this) {
            case NEAREST_EVEN -> Math.rint(x);
            case NEAREST_AWAY -> Math.copySign(Math.floor(Math.abs(x) + 0.5), x);
            case TOWARD_ZERO -> x < 0 ? Math.ceil(x) : Math.floor(x);
            case DOWN -> Math.floor(x);
            case UP -> Math.ceil(x);
        };
    }

    /** Whether this mode rounds a value of that sign toward zero. */
    boolean truncates(double x) {
        return this == TOWARD_ZERO || this == (x < 0 ? UP : DOWN);
    }

    /** Rounds to a double, given the nearest double and the sign of what that left out. */
    double fromNearest(double nearest, double error) {
        if (error > 0 && (this == UP || (this == TOWARD_ZERO && nearest < 0))) {
            return Math.nextUp(nearest);
        }
        return error < 0 && (this == DOWN || (this == TOWARD_ZERO && nearest > 0)) ? Math.nextDown(nearest) : nearest;
    }
}
