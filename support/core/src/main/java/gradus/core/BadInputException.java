package gradus.core;

/** An argument or a file is malformed, or the work is too large for this machine (exit status 2). */
public final class BadInputException extends GradusException {

    public BadInputException(String message) {
        super(message, null);
    }

    public BadInputException(String message, Throwable cause) {
        super(message, cause);
    }
}
