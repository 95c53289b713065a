package gradus.simulator.ptx;

import java.util.Arrays;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/** The type suffix of an instruction or a declaration, such as {@code .s32}. */
public enum PtxType {
    PRED(1),
    B8(8),
    B16(16),
    B32(32),
    B64(64),
    U8(8),
    U16(16),
    U32(32),
    U64(64),
    S8(8),
    S16(16),
    S32(32),
    S64(64),
    F16(16),
    BF16(16),
    F16X2(32),
    BF16X2(32),
    TF32(32),
    F32(32),
    F64(64);

    private static final Map<String, PtxType> BY_NAME = Arrays.stream(values())
            .collect(Collectors.toMap(type -> type.name().toLowerCase(Locale.ROOT), type -> type));

    private final int bits;
    private final boolean signed;

    PtxType(int bits) {
        this.bits = bits;
        signed = name().startsWith("S");
    }

    static Optional<PtxType> named(String name) {
        return Optional.ofNullable(BY_NAME.get(name));
    }

    public int bits() {
        return bits;
    }

    public int bytes() {
        return Math.ceilDiv(bits, Byte.SIZE);
    }

    public boolean isSigned() {
        return signed;
    }

    public boolean isFloat() {
        return name().contains("F");
    }

    /** A register's value as this type sees it: its low bits, extended to 64 with the sign or with zeros. */
    public long extend(long register) {
        int unused = Long.SIZE - bits;
        return signed ? register << unused >> unused : register << unused >>> unused;
    }

    /** Compares two registers as integers of this type. */
    public int compare(long a, long b) {
        return signed ? Long.compare(extend(a), extend(b)) : Long.compareUnsigned(extend(a), extend(b));
    }
}
