package gradus.report.text;

import com.fasterxml.jackson.core.json.JsonWriteFeature;
import com.fasterxml.jackson.databind.EnumNamingStrategies;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.SerializationFeature;
import com.fasterxml.jackson.databind.annotation.EnumNaming;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import gradus.core.Tier;
import gradus.core.Variant;
import org.apache.commons.io.function.Uncheck;

/** JSON that any parser takes in any locale: ASCII only, with NaN and the infinities as strings. */
public final class Json {
    private static final JsonMapper MAPPER = JsonMapper.builder()
            .enable(JsonWriteFeature.ESCAPE_NON_ASCII)
            .enable(JsonWriteFeature.WRITE_NAN_AS_STRINGS)
            .enable(SerializationFeature.INDENT_OUTPUT)
            .addMixIn(Variant.Role.class, Word.class)
            .addMixIn(Tier.class, Word.class)
            .build();

    @EnumNaming(EnumNamingStrategies.KebabCaseStrategy.class)
    private interface Word {}

    private Json() {}

    public static String text(Object value) {
        return Uncheck.apply(MAPPER::writeValueAsString, value);
    }

    /** For an answer that is only printed, and that no code reads. */
    public static ObjectNode object() {
        return MAPPER.createObjectNode();
    }

    public static JsonNode tree(Object value) {
        return MAPPER.valueToTree(value);
    }
}
