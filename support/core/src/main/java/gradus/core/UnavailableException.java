package gradus.core;

/** The variant that was asked for cannot run on this machine (exit status 3). */
public final class UnavailableException extends GradusException {

    public UnavailableException(String message) {
        super(message, null);
    }

    public UnavailableException(String message, Throwable cause) {
        super(message, cause);
    }
}
