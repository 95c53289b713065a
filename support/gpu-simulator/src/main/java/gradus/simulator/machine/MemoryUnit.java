package gradus.simulator.machine;

import gradus.simulator.machine.Fault.Kind;
import gradus.simulator.ptx.Space;
import java.io.ByteArrayOutputStream;
import java.nio.charset.StandardCharsets;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Takes a warp's memory request: finds each lane's region, checks its bounds and alignment, and counts the cost. */
public final class MemoryUnit {
    /** Further from a region than this, an address is just a bad pointer. */
    private static final long NEAR = 1L << 35;

    private final KernelLaunch launch;
    private final GlobalMemory memory;
    private final int device;
    private final int[] offsets = new int[Warp.LANES];
    private int misalignedLanes;

    MemoryUnit(KernelLaunch launch, GlobalMemory memory, int device) {
        this.launch = launch;
        this.memory = memory;
        this.device = device;
    }

    public void request(Warp warp, Access access, int lanes, Access.Server server) {
        warp.requireDefined(access.base(), lanes, "makes an address");
        for (int waiting = lanes; waiting != 0; ) {
            Region region = regionOf(warp, waiting, address(warp, access, waiting), access.bytes(), access.verb());
            int served = waiting & locate(warp.frame().registers, access, region);
            if ((served & misalignedLanes) != 0) {
                throw misaligned(warp, served & misalignedLanes, access, region);
            }
            launch.counters.request(warp.line(), region, access, offsets, served, waiting == lanes);
            server.serve(region, offsets, served);
            waiting &= ~served;
        }
    }

    /** The generic address of the lowest of these lanes. */
    private static long address(Warp warp, Access access, int lanes) {
        long register = warp.frame().registers[access.base() + Integer.numberOfTrailingZeros(lanes)];
        return ((register + access.offset()) & addressMask(access)) + Addresses.genericOffset(access.space());
    }

    private static long addressMask(Access access) {
        return access.space() == Space.SHARED ? 0xffffffffL : -1;
    }

    /** Sets every lane's offset in the region, and returns the lanes whose access lies within it. */
    private int locate(long[] registers, Access access, Region region) {
        long mask = addressMask(access), start = region.start - Addresses.genericOffset(access.space());
        long displacement = access.offset(), last = (long) region.bytes - access.bytes(), outside = 0, lowBits = 0;
        int base = access.base(), pitch = region.lanePitch, inside = -1;
        for (int lane = 0; lane < Warp.LANES; lane++) {
            long offset = ((registers[base + lane] + displacement) & mask) - start;
            offsets[lane] = (int) offset + lane * pitch;
            outside |= offset | (last - offset);
            lowBits |= offset + start;
        }
        misalignedLanes = 0;
        // Only if some lane is outside or misaligned is it worth finding out which.
        for (int lane = 0; lane < Warp.LANES && (outside < 0 || (lowBits & (access.bytes() - 1)) != 0); lane++) {
            long offset = ((registers[base + lane] + displacement) & mask) - start;
            inside &= offset < 0 || offset > last ? ~(1 << lane) : -1;
            misalignedLanes |= ((offset + start) & (access.bytes() - 1)) != 0 ? 1 << lane : 0;
        }
        return inside;
    }

    /** Reads one value at a generic address, for the lowest of these lanes, as printf does. */
    public long read(Warp warp, int lanes, long address, int bytes) {
        Region region = regionOf(warp, lanes, address, bytes, Access.Verb.READS);
        return region.read(
                (int) (address - region.start) + Integer.numberOfTrailingZeros(lanes) * region.lanePitch, bytes);
    }

    public String readString(Warp warp, int lanes, long address) {
        ByteArrayOutputStream text = new ByteArrayOutputStream();
        for (int next; (next = (byte) read(warp, lanes, address + text.size(), 1)) != 0; ) {
            text.write(next);
        }
        return text.toString(StandardCharsets.UTF_8);
    }

    /** Notes that a lane has read a word in a way that suits a spin loop. */
    public void polled(Warp warp, Region region, int offset, boolean systemWide) {
        warp.polled(region.start + offset, systemWide || region.device == Region.HOST);
    }

    /** The region that holds the access of the lowest of these lanes. */
    private Region regionOf(Warp warp, int lanes, long address, int bytes, Access.Verb verb) {
        Space space = Addresses.spaceOf(address);
        Region region = switch (space) {
            case SHARED -> warp.block.sharedNear(address);
            case LOCAL -> warp.frame().localNear(address);
            default -> memory.near(address);
        };
        if (region == null || !region.holds(address, bytes)) {
            throw warp.fault(Kind.OUT_OF_BOUNDS, lanes, verb + " " + bytes + " bytes at " + outside(region, address));
        } else if (space == Space.GLOBAL && !memory.canReach(device, region)) {
            String detail = verb + " " + region.name + " on GPU " + region.device + ", with peer access off.";
            throw warp.fault(Kind.OUT_OF_BOUNDS, lanes, detail);
        }
        return region;
    }

    private static String outside(@Nullable Region region, long address) {
        if (region == null || Math.abs(address - region.start) >= NEAR) {
            return address >= 0 && address < 1 << 20 ? "a null pointer." : "an address that lies in no array.";
        }
        return String.format(
                Locale.ROOT,
                "byte %,d of %s, which has %,d bytes. Test the index against the array's size.",
                address - region.start,
                region.name,
                region.bytes);
    }

    private static Fault misaligned(Warp warp, int lanes, Access access, Region region) {
        String detail = String.format(
                Locale.ROOT,
                "%s %d bytes at byte %,d of %s. The address must be a multiple of %2$d.",
                access.verb(),
                access.bytes(),
                address(warp, access, lanes) - region.start,
                region.name);
        return warp.fault(Kind.MISALIGNED, lanes, detail);
    }
}
