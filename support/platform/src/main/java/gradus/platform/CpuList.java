package gradus.platform;

import java.util.BitSet;

/** A set of CPUs as Linux writes it, such as "0-3,8". */
public final class CpuList {
    private CpuList() {}

    public static BitSet parse(String list) {
        BitSet cpus = new BitSet();
        for (String range : list.strip().split(",", -1)) {
            String[] ends = range.split("-", -1);
            cpus.set(Integer.parseInt(ends[0]), Integer.parseInt(ends[ends.length - 1]) + 1);
        }
        return cpus;
    }
}
