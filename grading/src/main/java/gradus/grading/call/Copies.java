package gradus.grading.call;

/** When a call's arrays move between the shared memory and the code under test. */
public enum Copies {
    /** On the clock, which costs little if the work far outweighs the data, as in a matrix product. */
    TIMED,
    /** Outside the clock, for work that is no dearer than a copy. A sample of the outputs shows what came late. */
    UNTIMED,
    /** Outside the clock, and on to a GPU, where nothing runs before or after the call. */
    DEVICE
}
