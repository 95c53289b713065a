package gradus.ranks.launch;

/** What the caller can ask of a rank. An order is its name, a program's number, a phase, and then its own data. */
enum Order {
    OPEN,
    SERVE,
    CLOSE;

    /** Ends a rank's answer. Finding anything else there shows that the two ends were out of step. */
    static final long END_MARK = 0x454e_442d_4d41_524bL;
}
