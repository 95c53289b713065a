package gradus.core;

/** A run went wrong after it had begun (exit status 1). */
public final class RunFailedException extends GradusException {

    public RunFailedException(String message) {
        super(message, null);
    }

    public RunFailedException(String message, Throwable cause) {
        super(message, cause);
    }
}
