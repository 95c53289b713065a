package gradus.ranks.comm;

import java.util.List;

/** Messages under way. Until they have ended, their buffers must stay open and must not be touched. */
public interface Request {
    void await();

    /** One request that ends when all of these have. */
    static Request all(List<Request> requests) {
        return () -> requests.forEach(Request::await);
    }
}
