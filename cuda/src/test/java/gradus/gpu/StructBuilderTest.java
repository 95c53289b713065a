package gradus.gpu;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StructBuilderTest {

    /** The builder's bytes say where it puts each field, and the compiler must agree. */
    @ParameterizedTest
    @CsvSource({
        "ep/layer.cuh, Layer",
        "experts/inboxes.cuh, Inboxes",
        "experts/list.cu, RowList",
        "experts/product.cuh, GroupedProduct"
    })
    void putsEachFieldWhereTheCompilerDoes(String file, String name) {
        StructBuilder builder = new StructBuilder(file, name);
        List<StructBuilder.Field> fields = builder.fields();
        fields.reversed().forEach(field -> builder.set(field.name(), 1 + fields.indexOf(field)));
        ByteBuffer bytes = ByteBuffer.wrap(builder.build().toBytes()).order(ByteOrder.LITTLE_ENDIAN);

        KernelSource source = KernelSource.load(file);
        StringBuilder checks = new StringBuilder("\nstatic_assert(sizeof(" + name + ") == " + bytes.limit() + ");\n");
        while (bytes.hasRemaining()) {
            int offset = bytes.position(), number = bytes.getInt();
            if (number > 0) {
                checks.append("static_assert(__INTADDR__(&((%s*) 0)->%s) == %d);\n"
                        .formatted(name, fields.get(number - 1).name(), offset));
            }
        }

        assertThat(checks.toString().lines().filter(line -> line.contains("->")))
                .hasSameSizeAs(fields);
        assertThat(InstalledNvrtc.get()
                        .compile(new KernelSource(file, source.text() + checks, source.headers()), "compute_75"))
                .isNotEmpty();
    }

    @Test
    void refusesAMissingOrUnknownField() {
        StructBuilder builder = new StructBuilder("experts/product.cuh", "GroupedProduct").set("tiles", 1);
        assertThatIllegalStateException().isThrownBy(builder::build).withMessageContaining("not [tiles]");

        builder.fields().forEach(field -> builder.set(field.name(), 1));
        assertThatIllegalStateException()
                .isThrownBy(builder.set("columns", 1)::build)
                .withMessageContaining("columns");
    }
}
