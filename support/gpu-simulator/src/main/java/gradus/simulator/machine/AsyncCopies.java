package gradus.simulator.machine;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * A warp's {@code cp.async} copies that are under way. Each lands at the last moment, when its thread waits for it, and
 * until then its target holds garbage. So a missing wait shows.
 */
public final class AsyncCopies {

    private static final class Copy {
        final Access access;
        final Region target;
        final int[] offsets;
        final int[] words;
        final int[] groups;
        int lanes;

        Copy(Access access, Region target, int[] offsets, int[] words, int[] groups, int lanes) {
            this.access = access;
            this.target = target;
            this.offsets = offsets;
            this.words = words;
            this.groups = groups;
            this.lanes = lanes;
        }
    }

    private final Warp warp;
    private final List<Copy> copies = new ArrayList<>();

    /** How many groups each lane has closed. */
    private final int[] closedGroups = new int[Warp.LANES];

    AsyncCopies(Warp warp) {
        this.warp = warp;
    }

    /** {@code words} has what each lane copies, one lane after the other. */
    public void start(Access to, int lanes, int[] words) {
        warp.block.launch.memory.request(warp, to, lanes, (target, offsets, served) -> {
            warp.block.races.write(warp, to, target, offsets, served, 0, false);
            for (int rest = served; rest != 0; rest &= rest - 1) {
                int offset = offsets[Integer.numberOfTrailingZeros(rest)];
                target.setUndefined(offset, to.bytes(), Undefined.COPY_UNDER_WAY.origin());
            }
            copies.add(new Copy(to, target, offsets.clone(), words, closedGroups.clone(), served));
        });
    }

    public void closeGroup(int lanes) {
        for (int rest = lanes; rest != 0; rest &= rest - 1) {
            closedGroups[Integer.numberOfTrailingZeros(rest)]++;
        }
    }

    /** Finishes all closed groups of these lanes but the {@code newest}. */
    public void await(int lanes, int newest) {
        for (Copy copy : copies) {
            int bytes = copy.access.bytes(), landed = 0;
            for (int rest = copy.lanes & lanes; rest != 0; rest &= rest - 1) {
                int lane = Integer.numberOfTrailingZeros(rest);
                if (copy.groups[lane] < closedGroups[lane] - newest) {
                    for (int at = 0; at < bytes; at += Integer.BYTES) {
                        int word = copy.words[(lane * bytes + at) / Integer.BYTES];
                        var _ = copy.target.write(copy.offsets[lane] + at, Integer.BYTES, word);
                    }
                    copy.target.setUndefined(copy.offsets[lane], bytes, 0);
                    landed |= 1 << lane;
                }
            }
            warp.block.races.write(warp, copy.access, copy.target, copy.offsets, landed, 0, false);
            copy.lanes &= ~landed;
        }
        copies.removeIf(copy -> copy.lanes == 0);
    }

    void clear() {
        copies.clear();
        Arrays.fill(closedGroups, 0);
    }
}
