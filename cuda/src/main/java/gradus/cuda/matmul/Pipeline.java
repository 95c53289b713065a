package gradus.cuda.matmul;

import static gradus.cuda.matmul.Phases.COMPUTE;
import static gradus.cuda.matmul.Phases.DOWNLOAD;
import static gradus.cuda.matmul.Phases.UPLOAD;
import static gradus.gpu.Transfers.bytes;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT;

import gradus.core.matmul.Shape;
import gradus.core.matmul.TwoSmallest;
import gradus.gpu.GpuEvent;
import gradus.gpu.GpuStream;
import gradus.gpu.Pinned;
import gradus.gpu.StagingBuffer;
import gradus.gpu.Transfers;
import gradus.gpu.Transfers.Pending;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;

/**
 * Takes a {@link DeviceProduct} from Java arrays to Java arrays, in separate steps or with the steps overlapped.
 *
 * <p>A row of C needs all of B but only its own row of A. So once B is up, one panel of rows can be multiplied while
 * the next ones are on their way up and the last one is on its way down.
 */
public final class Pipeline {
    /** Up to here, waking other threads takes longer than copying everything on this one. */
    static final int SMALL_BYTES = StagingBuffer.BYTES;

    private static final int MAX_PANELS = 16;

    /** Enough panels to keep every copying thread busy. Two were 4% slower at n = 8192 on an H100. */
    private static final int UPLOADS_AHEAD = 4;

    /** What a multiprocessor works on at once. A panel is whole waves of these, so that few sit idle. */
    private static final int TILE_ROWS = 128;

    private static final int TILE_COLS = 256;

    private final DeviceProduct device;
    private final ProductArgs whole;
    private final int panelRows;
    private final List<GpuEvent> computed = new ArrayList<>();
    private final Phases phases = new Phases();

    public Pipeline(DeviceProduct device) {
        this.device = device;
        this.whole = device.whole();
        this.panelRows = device.multiplier().takesPanels()
                ? panelRows(whole.shape(), device.workspace().gpu().multiprocessors())
                : whole.m();
    }

    static int panelRows(Shape shape, int multiprocessors) {
        int rowsInWave = multiprocessors / Math.ceilDiv(shape.n(), TILE_COLS) * TILE_ROWS;
        long step = Math.max(1, rowsInWave / Multiplier.PANEL_ALIGNMENT) * (long) Multiplier.PANEL_ALIGNMENT;
        return (int) Math.min(shape.m(), step * Math.ceilDiv(shape.m(), step * MAX_PANELS));
    }

    void load(HostArrays host) {
        load(host, true);
    }

    /** As {@link #load}, for a caller that has put B on the device itself. */
    public void loadRows(HostArrays host) {
        load(host, false);
    }

    public TwoSmallest run() {
        phases.restart(COMPUTE);
        device.queueAll();
        TwoSmallest search = device.awaitMinima();
        phases.charge(COMPUTE);
        return search;
    }

    public void fetch(HostArrays host) {
        phases.restart(DOWNLOAD);
        try (Transfers transfers = device.transfers()) {
            downloadPanel(transfers, host, 0, whole.m());
            transfers.awaitAll();
        }
        phases.charge(DOWNLOAD);
    }

    /** Load, run and fetch, overlapped. */
    public TwoSmallest multiply(HostArrays host) {
        return whole.shape().bytes() <= SMALL_BYTES ? multiplySmall(host) : multiplyInPanels(host, true);
    }

    /** As {@link #multiply}, for a caller that has put B on the device itself. */
    public TwoSmallest multiplyRows(HostArrays host) {
        return multiplyInPanels(host, false);
    }

    public Phases phases() {
        return phases;
    }

    private void load(HostArrays host, boolean withB) {
        phases.restart(UPLOAD, COMPUTE, DOWNLOAD);
        try (Transfers transfers = device.transfers()) {
            uploadB(transfers, host, withB);
            uploadPanel(transfers, host, 0, whole.m());
            transfers.awaitAll();
        }
        phases.charge(UPLOAD);
    }

    private TwoSmallest multiplyInPanels(HostArrays host, boolean withB) {
        phases.restart(UPLOAD, COMPUTE, DOWNLOAD);
        GpuStream stream = device.workspace().stream();
        int panels = Math.ceilDiv(whole.m(), panelRows);
        while (computed.size() < panels) {
            computed.add(device.workspace().event());
        }
        try (Transfers transfers = device.transfers()) {
            Pending b = uploadB(transfers, host, withB);
            List<Pending> a = new ArrayList<>();
            device.queueBegin();
            for (int panel = 0; panel <= panels; panel++) {
                for (int next = a.size(); next < Math.min(panels, panel + 1 + UPLOADS_AHEAD); next++) {
                    a.add(uploadPanel(transfers, host, next * panelRows, rowsOf(next)));
                }
                if (panel < panels) {
                    b.await();
                    a.get(panel).await();
                    phases.charge(UPLOAD);
                    device.queueRows(panel * panelRows, rowsOf(panel));
                    stream.record(computed.get(panel));
                } else {
                    device.queueEnd();
                }
                if (panel > 0) { // The GPU already has its next panel, so it does not idle while this thread waits.
                    stream.await(computed.get(panel - 1), "multiplying", device.timeout());
                    phases.charge(COMPUTE);
                    downloadPanel(transfers, host, (panel - 1) * panelRows, rowsOf(panel - 1));
                }
            }
            TwoSmallest search = device.await();
            transfers.awaitAll();
            phases.charge(DOWNLOAD);
            return search;
        }
    }

    /** One pinned buffer, one stream and one wait. */
    private TwoSmallest multiplySmall(HostArrays host) {
        phases.restart(UPLOAD, COMPUTE, DOWNLOAD);
        GpuStream stream = device.workspace().stream();
        StagingBuffer lane = StagingBuffer.borrow(device.workspace().gpu());
        Pinned pinned = lane.buffer();
        MemorySegment buffer = pinned.segment();
        int aCells = whole.m() * whole.k(), bCells = whole.k() * whole.n(), cCells = whole.m() * whole.n();
        long bAt = bytes(aCells), cAt = bAt + bytes(bCells);
        MemorySegment.copy(host.a(), host.firstRow() * whole.k(), buffer, JAVA_FLOAT, 0, aCells);
        stream.upload(pinned, 0, whole.a(), bytes(aCells));
        MemorySegment.copy(host.b(), 0, buffer, JAVA_FLOAT, bAt, bCells);
        stream.upload(pinned, bAt, whole.b(), bytes(bCells));
        phases.charge(UPLOAD);
        device.queueAll();
        stream.download(whole.c(), pinned, cAt, bytes(cCells));
        TwoSmallest search = device.await();
        phases.charge(COMPUTE);
        MemorySegment.copy(buffer, JAVA_FLOAT, cAt, host.c(), host.firstRow() * whole.n(), cCells);
        lane.giveBack();
        phases.charge(DOWNLOAD);
        return search;
    }

    private Pending uploadB(Transfers transfers, HostArrays host, boolean withB) {
        return transfers.upload(host.b(), 0, whole.b(), withB ? whole.k() * whole.n() : 0);
    }

    private Pending uploadPanel(Transfers transfers, HostArrays host, int first, int count) {
        int k = whole.k();
        return transfers.upload(
                host.a(),
                (host.firstRow() + first) * k,
                whole.rows(first, count).a(),
                count * k);
    }

    private void downloadPanel(Transfers transfers, HostArrays host, int first, int count) {
        int n = whole.n();
        transfers.download(whole.rows(first, count).c(), host.c(), (host.firstRow() + first) * n, count * n);
    }

    private int rowsOf(int panel) {
        return Math.min(panelRows, whole.m() - panel * panelRows);
    }
}
