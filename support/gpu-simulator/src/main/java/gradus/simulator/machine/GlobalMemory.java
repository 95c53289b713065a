package gradus.simulator.machine;

import gradus.core.BadInputException;
import gradus.core.RunFailedException;
import gradus.simulator.ptx.Space;
import java.lang.foreign.MemorySegment;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** The memory of all simulated devices, which lies on the Java heap, and the pinned memory of the host. */
public final class GlobalMemory {
    /** All devices together. The rest of the heap is left to the host's copy of the data, and to the race check. */
    public static final long BYTES =
            Math.min(Integer.MAX_VALUE, Runtime.getRuntime().maxMemory() / 3);

    private record Link(int device, int peer) {}

    private final Map<Long, Region> allocations = new ConcurrentHashMap<>();
    private final NavigableMap<Long, Region> pinned = new ConcurrentSkipListMap<>();
    private final Set<Link> links = ConcurrentHashMap.newKeySet();
    private final AtomicLong nextNumber = new AtomicLong();

    public long freeBytes() {
        return BYTES
                - allocations.values().stream()
                        .mapToLong(region -> region.bytes)
                        .sum();
    }

    /** An address is never used twice, so memory that was freed stays out of bounds. */
    public long allocate(String name, Space space, int device, long bytes) {
        if (bytes < 0 || bytes > freeBytes()) {
            throw new RunFailedException(
                    "The simulated GPU has no room for " + bytes + " bytes of " + name + ". Use a smaller size.");
        }
        long number = nextNumber.getAndIncrement(), address = Addresses.ofAllocation(number);
        allocations.put(number, new Region(name, space, device, address, (int) bytes));
        return address;
    }

    public void free(long address) {
        allocations.remove(Addresses.allocationAt(address));
    }

    public void pin(MemorySegment host) {
        if (host.byteSize() > Integer.MAX_VALUE) {
            throw new BadInputException("The simulated GPU cannot pin 2 GB or more at once. Use a smaller size.");
        }
        pinned.put(host.address(), new Region(host));
    }

    public void unpin(long address) {
        pinned.remove(address);
    }

    public void enablePeerAccess(int device, int peer) {
        links.add(new Link(device, peer));
    }

    /** Whether this is ordinary memory of the host, which the host may copy but no kernel can reach. */
    public boolean isPageable(long address) {
        Region region = near(address);
        return address < Addresses.DEVICE && (region == null || !region.holds(address, 1));
    }

    /** These bytes, for the host's copies and fills. */
    public MemorySegment slice(long address, long bytes) {
        Region region = near(address);
        if (region == null || !region.holds(address, bytes)) {
            throw new RunFailedException("A copy of " + bytes + " bytes on the simulated GPU does not lie within "
                    + (region == null ? "any allocation" : region.name) + ".");
        }
        return region.memory().asSlice(address - region.start, bytes);
    }

    boolean canReach(int device, Region region) {
        return region.device == device
                || region.device == Region.HOST
                || links.contains(new Link(device, region.device));
    }

    /** The region that this address lies in or near. */
    @Nullable
    Region near(long address) {
        if (address >= Addresses.DEVICE) {
            return allocations.get(Addresses.allocationAt(address));
        }
        Map.Entry<Long, Region> below = pinned.floorEntry(address);
        return below == null ? null : below.getValue();
    }
}
