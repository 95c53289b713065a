package gradus.grading.intake;

import java.io.IOException;

/** What was handed in is at fault, and the message tells its student why. Any other IOException is the machine's. */
final class Refusal extends IOException {
    Refusal(String reason) {
        super(reason);
    }
}
