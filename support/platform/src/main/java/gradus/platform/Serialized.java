package gradus.platform;

import gradus.core.RunFailedException;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;

/** Java serialization, between JVMs that Gradus itself started. Never give it bytes that a student's code wrote. */
public final class Serialized {
    private Serialized() {}

    public static byte[] bytes(Object value) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ObjectOutputStream objects = new ObjectOutputStream(bytes)) {
            objects.writeObject(value);
        } catch (IOException e) {
            throw new IllegalArgumentException("cannot be sent to another JVM: " + e, e);
        }
        return bytes.toByteArray();
    }

    public static Object object(byte[] bytes) {
        try (ObjectInputStream objects = new ObjectInputStream(new ByteArrayInputStream(bytes))) {
            return objects.readObject();
        } catch (IOException | ClassNotFoundException e) {
            throw new RunFailedException(
                    "A message from another JVM cannot be read (" + e + "). Install the same Gradus on every host.", e);
        }
    }
}
