package gradus.cuda.matmul;

import static gradus.cuda.matmul.Phases.COMPUTE;
import static gradus.cuda.matmul.Phases.DOWNLOAD;
import static gradus.cuda.matmul.Phases.UPLOAD;
import static gradus.gpu.Transfers.bytes;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT;

import gradus.core.matmul.GuardedJob;
import gradus.core.matmul.Minima;
import gradus.core.matmul.Shape;
import gradus.core.matmul.TwoSmallest;
import gradus.gpu.DeviceArena;
import gradus.gpu.GpuEvent;
import gradus.gpu.GpuStream;
import gradus.gpu.StagingBuffer;
import gradus.gpu.Transfers;
import gradus.gpu.Transfers.Pending;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The job of one GPU. It takes a {@link DeviceProduct} from Java arrays to Java arrays, in separate steps or overlapped.
 *
 * <p>A row of C needs all of B but only its own row of A. So once B is up, one panel of rows can be multiplied while
 * the next ones are on their way up and the last one is on its way down.
 */
public final class Pipeline extends GuardedJob {
    /** Up to here, waking other threads takes longer than copying everything on this one. */
    static final int SMALL_BYTES = StagingBuffer.BYTES;

    private static final int MAX_PANELS = 16;

    /** Enough panels to keep every copying thread busy. Two were 4% slower at n = 8192 on an H100. */
    private static final int UPLOADS_AHEAD = 4;

    /** Several GPUs' pipelines share the copying threads, and one's later panels would delay another's first. */
    private static final int SHARED_UPLOADS_AHEAD = 2;

    /** What a multiprocessor works on at once. A panel is whole waves of these, so that few sit idle. */
    private static final int TILE_ROWS = 128;

    private static final int TILE_COLS = 256;

    private final DeviceProduct device;
    private final DeviceArena workspace;
    private final ProductArgs whole;
    private final int panelRows;
    private final List<GpuEvent> computed = new ArrayList<>();
    private final Phases phases = new Phases();
    private final int firstRow;
    private final boolean uploadsB;

    // The caller's arrays.
    private float[] a = {};
    private float[] b = {};
    private float[] c = {};

    // A multiplier keeps these in pinned memory, which is gone once the job is closed.
    private Optional<String> fallback = Optional.empty();
    private long repairedCells;

    /** Takes over the product. */
    public Pipeline(DeviceProduct device) {
        this(device, device.whole().shape(), 0, /* uploadsB= */ true);
    }

    /** The same for the rows of a larger product from {@code firstRow} on. The caller may put B on the device itself. */
    public Pipeline(DeviceProduct device, Shape shape, int firstRow, boolean uploadsB) {
        super(shape);
        this.firstRow = firstRow;
        this.uploadsB = uploadsB;
        this.device = device;
        this.workspace = device.workspace();
        this.whole = device.whole();
        // If B is up already, nothing hides the first panel's upload. Half waves then gain 8% at n = 4096 on an H200.
        int multiprocessors = workspace.gpu().multiprocessors() / (uploadsB ? 1 : 2);
        this.panelRows = device.multiplier().takesPanels() ? panelRows(whole.shape(), multiprocessors) : whole.m();
    }

    static int panelRows(Shape shape, int multiprocessors) {
        int rowsInWave = multiprocessors / Math.ceilDiv(shape.n(), TILE_COLS) * TILE_ROWS;
        long step = Math.max(1, rowsInWave / Multiplier.PANEL_ALIGNMENT) * (long) Multiplier.PANEL_ALIGNMENT;
        return (int) Math.min(shape.m(), step * Math.ceilDiv(shape.m(), step * MAX_PANELS));
    }

    @Override
    protected void doLoad(float[] a, float[] b, float[] c) {
        begin(a, b, c);
        workspace.transfer(transfers -> {
            uploadB(transfers);
            uploadPanel(transfers, 0, whole.m());
        });
        phases.charge(UPLOAD);
    }

    @Override
    protected Minima doRun() {
        phases.restart(COMPUTE);
        device.queueAll();
        return finish(device.awaitMinima(), COMPUTE);
    }

    @Override
    protected void doFetch() {
        phases.restart(DOWNLOAD);
        workspace.transfer(transfers -> downloadPanel(transfers, 0, whole.m()));
        phases.charge(DOWNLOAD);
    }

    @Override
    protected Minima doMultiply(float[] a, float[] b, float[] c) {
        begin(a, b, c);
        if (uploadsB && whole.shape().bytes() <= SMALL_BYTES) {
            return finish(multiplySmall(), DOWNLOAD);
        }
        if (panelRows == whole.m()) { // Nothing can overlap, and a whole product is launched as one graph.
            return super.doMultiply(a, b, c);
        }
        workspace.transfer(this::multiplyInPanels);
        return finish(device.await(), DOWNLOAD);
    }

    public Phases clock() {
        return phases;
    }

    private void multiplyInPanels(Transfers transfers) {
        GpuStream stream = workspace.stream();
        int panels = Math.ceilDiv(whole.m(), panelRows);
        while (computed.size() < panels) {
            computed.add(workspace.event());
        }
        Pending allOfB = uploadB(transfers);
        List<Pending> panelsOfA = new ArrayList<>();
        int ahead = uploadsB ? UPLOADS_AHEAD : SHARED_UPLOADS_AHEAD;
        device.queueBegin();
        for (int panel = 0; panel <= panels; panel++) {
            for (int next = panelsOfA.size(); next < Math.min(panels, panel + 1 + ahead); next++) {
                panelsOfA.add(uploadPanel(transfers, next * panelRows, rowsOf(next)));
            }
            if (panel < panels) {
                allOfB.await();
                panelsOfA.get(panel).await();
                phases.charge(UPLOAD);
                device.queueRows(panel * panelRows, rowsOf(panel));
                stream.record(computed.get(panel));
            } else {
                device.queueEnd();
            }
            if (panel > 0) { // The GPU already has its next panel, so it does not idle while this thread waits.
                stream.await(computed.get(panel - 1), "multiplying", workspace.timeout());
                phases.charge(COMPUTE);
                downloadPanel(transfers, (panel - 1) * panelRows, rowsOf(panel - 1));
            }
        }
    }

    /** One pinned buffer, one stream and one wait. */
    private TwoSmallest multiplySmall() {
        GpuStream stream = workspace.stream();
        StagingBuffer staging = StagingBuffer.borrow(workspace.gpu(), workspace.timeout());
        int aCells = whole.m() * whole.k(), bCells = whole.k() * whole.n(), cCells = whole.m() * whole.n();
        MemorySegment pinnedA = staging.buffer().asSlice(0, bytes(aCells));
        MemorySegment pinnedB = staging.buffer().asSlice(bytes(aCells), bytes(bCells));
        MemorySegment pinnedC = staging.buffer().asSlice(bytes(aCells + bCells), bytes(cCells));

        MemorySegment.copy(a, firstRow * whole.k(), pinnedA, JAVA_FLOAT, 0, aCells);
        stream.upload(pinnedA, whole.a());
        MemorySegment.copy(b, 0, pinnedB, JAVA_FLOAT, 0, bCells);
        stream.upload(pinnedB, whole.b());
        phases.charge(UPLOAD);

        device.queueAll();
        stream.download(whole.c(), pinnedC);
        TwoSmallest search = device.await();
        phases.charge(COMPUTE);

        MemorySegment.copy(pinnedC, JAVA_FLOAT, 0, c, firstRow * whole.n(), cCells);
        staging.giveBack();
        return search;
    }

    private Pending uploadB(Transfers transfers) {
        return transfers.upload(b, 0, whole.b(), uploadsB ? b.length : 0);
    }

    private Pending uploadPanel(Transfers transfers, int first, int count) {
        long address = whole.rows(first, count).a();
        return transfers.upload(a, (firstRow + first) * whole.k(), address, count * whole.k());
    }

    private void downloadPanel(Transfers transfers, int first, int count) {
        int n = whole.n();
        transfers.download(whole.rows(first, count).c(), c, (firstRow + first) * n, count * n);
    }

    private int rowsOf(int panel) {
        return Math.min(panelRows, whole.m() - panel * panelRows);
    }

    private void begin(float[] a, float[] b, float[] c) {
        this.a = a;
        this.b = b;
        this.c = c;
        fallback = Optional.empty();
        repairedCells = 0;
        phases.restart(UPLOAD, COMPUTE, DOWNLOAD);
    }

    private Minima finish(TwoSmallest search, String lastPhase) {
        phases.charge(lastPhase);
        fallback = device.multiplier().fallback();
        repairedCells = device.multiplier().repairedCells();
        return search.minima(whole.indexPitch());
    }

    @Override
    public Optional<String> detail() {
        return Optional.of(device.detail());
    }

    @Override
    public Optional<String> fallback() {
        return fallback;
    }

    @Override
    public long repairedCells() {
        return repairedCells;
    }

    @Override
    public Map<String, Double> phases() {
        return phases.seconds();
    }

    @Override
    protected void doClose() {
        device.close();
    }
}
