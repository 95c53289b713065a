package gradus.simulator.instructions;

import gradus.simulator.machine.Frame;
import gradus.simulator.machine.Operation;
import gradus.simulator.machine.Warp;
import gradus.simulator.math.LaneFunction;

/** Applies a function in each lane. Its result is garbage wherever one of its inputs is. */
class LaneOperation implements Operation {
    private final int to;
    final int a;
    final int b;
    final int c;
    private final int d;
    private final LaneLoop loop;

    /** The inputs that are left out are zero. */
    LaneOperation(LaneFunction function, int to, int... from) {
        loop = LaneLoop.of(function);
        this.to = to;
        a = from[0];
        b = from.length > 1 ? from[1] : Frame.ZERO;
        c = from.length > 2 ? from[2] : Frame.ZERO;
        d = from.length > 3 ? from[3] : Frame.ZERO;
    }

    @Override
    public final void run(Warp warp, int lanes) {
        Frame frame = warp.frame();
        int undefined =
                frame.undefinedLanes(a) | frame.undefinedLanes(b) | frame.undefinedLanes(c) | frame.undefinedLanes(d);
        int origin = 0;
        if ((undefined & lanes) != 0) {
            undefined &= ~unaffectedLanes(frame) & lanes;
            for (int input : new int[] {d, c, b, a}) {
                origin = (frame.undefinedLanes(input) & undefined) != 0 ? frame.origin(input) : origin;
            }
        }
        loop.run(frame.registers, lanes, to, a, b, c, d);
        frame.written(to, lanes, undefined, origin);
    }

    /** The lanes whose result does not depend on their garbage. */
    int unaffectedLanes(Frame frame) {
        return 0;
    }
}
