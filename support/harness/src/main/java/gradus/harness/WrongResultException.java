package gradus.harness;

/** A check found a wrong result. The message says where, and what was expected. */
public final class WrongResultException extends RuntimeException {

    public WrongResultException(String message) {
        super(message);
    }
}
