package gradus.gpu;

/** A mark in a {@link GpuStream}, for which the host or another stream can wait. A {@link DeviceArena} makes it. */
public record GpuEvent(long handle) {}
