package gradus.simulator.machine;

/**
 * An instruction in which lanes of a warp wait for each other and exchange a register: a shuffle, a vote or
 * {@code __syncwarp()}. Lanes may meet from different places in the code, if their instructions have the same name.
 *
 * @param offered the register that each lane shows to the others
 * @param mask the register that names the lanes to wait for
 */
public record Collective(String name, int offered, int mask, Result result) {

    /**
     * What the lanes brought.
     *
     * @param undefined the lanes whose value is garbage, which came from {@code origin}
     */
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    public record Offers(int lanes, long[] values, int undefined, int origin) {}

    /** Gives some of the lanes their results. */
    @FunctionalInterface
    public interface Result {
        void write(Warp warp, int lanes, Offers offers);
    }
}
