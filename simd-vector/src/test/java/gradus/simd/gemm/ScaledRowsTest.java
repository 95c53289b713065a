package gradus.simd.gemm;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.InputStream;
import java.lang.classfile.Attributes;
import java.lang.classfile.ClassFile;
import org.junit.jupiter.api.Test;

class ScaledRowsTest {
    /** HotSpot's FreqInlineSize. */
    private static final int MOST_INLINED_BYTES = 325;

    /** Whether an inlined kernel boxes depends on the order of compilations, so a run would seldom show it. */
    @Test
    void theKernelIsTooLongToBeInlined() throws IOException {
        try (InputStream bytes = ScaledRows.class.getResourceAsStream("ScaledRows.class")) {
            assertThat(ClassFile.of().parse(bytes.readAllBytes()).methods())
                    .filteredOn(method -> method.methodName().equalsString("eightRows"))
                    .map(method -> method.findAttribute(Attributes.code())
                            .orElseThrow()
                            .codeLength())
                    .singleElement()
                    .matches(length -> length > MOST_INLINED_BYTES);
        }
    }
}
