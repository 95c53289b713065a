package gradus.core;

import org.jspecify.annotations.Nullable;

/** A failure whose message is fit for a user: a sentence or two that name the cause and the cure. */
public abstract sealed class GradusException extends RuntimeException
        permits RunFailedException, BadInputException, UnavailableException {

    GradusException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
