package gradus.mpi.internal.matmul;

import gradus.cuda.internal.DeviceProduct;
import gradus.cuda.internal.Pinned;
import gradus.cuda.internal.Workspace;
import java.lang.foreign.MemorySegment;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;

/** Buffers that MPI can fill and a GPU can empty, with no copy between the two. */
public final class PinnedMemory {
    private final Seat seat;
    private final DeviceProduct device;
    /** A stream of its own, so that an upload does not queue behind the kernels. */
    private final Workspace uploads;

    private final Map<Long, Pinned> byAddress = new HashMap<>();

    /** The memory is freed with the device's. */
    public PinnedMemory(Seat seat, DeviceProduct device) {
        this.seat = seat;
        this.device = device;
        this.uploads = new Workspace(device.workspace().gpu());
        device.workspace().onClose(uploads::close);
    }

    public MemorySegment allocate(long bytes) {
        Pinned buffer = uploads.pin(bytes);
        byAddress.put(buffer.segment().address(), buffer);
        return seat.adopt(buffer.segment());
    }

    /** Copies the start of one of these buffers to the device, and returns when the buffer may be filled again. */
    public void upload(MemorySegment data, long address) {
        uploads.stream().upload(Objects.requireNonNull(byAddress.get(data.address())), 0, address, data.byteSize());
        uploads.stream().await("uploading", device.timeout());
    }
}
