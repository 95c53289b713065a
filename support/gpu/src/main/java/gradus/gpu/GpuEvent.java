package gradus.gpu;

/** A mark in a {@link GpuStream}, for which the host or another stream can wait. A {@link DeviceArena} makes it. */
public interface GpuEvent {
    /** If the work before it failed, the exception names the activity. */
    boolean hasHappened(String activity);

    double secondsSince(GpuEvent earlier);
}
