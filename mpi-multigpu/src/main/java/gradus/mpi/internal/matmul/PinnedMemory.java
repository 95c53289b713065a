package gradus.mpi.internal.matmul;

import gradus.cuda.matmul.DeviceProduct;
import gradus.gpu.DeviceArena;
import gradus.gpu.Pinned;
import java.lang.foreign.MemorySegment;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;

/** Buffers that MPI can fill and a GPU can empty, with no copy between the two. */
public final class PinnedMemory {
    private final GridRank seat;
    private final DeviceProduct device;
    /** A stream of its own, so that an upload does not queue behind the kernels. */
    private final DeviceArena uploads;

    private final Map<Long, Pinned> byAddress = new HashMap<>();

    /** The memory is freed with the device's. */
    public PinnedMemory(GridRank seat, DeviceProduct device) {
        this.seat = seat;
        this.device = device;
        this.uploads = new DeviceArena(device.workspace().gpu());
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
