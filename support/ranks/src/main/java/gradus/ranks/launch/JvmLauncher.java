package gradus.ranks.launch;

import gradus.platform.ChildJvm;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * Starts JVMs like this one. The arguments of their {@code main} are the job's folder, the rank count and the JVM's number.
 *
 * @param shared whether all the ranks are threads of one JVM, rather than a JVM each
 */
record JvmLauncher(String description, Class<?> main, boolean shared, Map<String, String> environment)
        implements RankLauncher {

    @Override
    public List<ProcessBuilder> launch(JobFolder folder) {
        List<ProcessBuilder> jvms = IntStream.range(0, shared ? 1 : folder.ranks())
                .mapToObj(
                        jvm -> new ProcessBuilder(ChildJvm.command(main, List.of(folder.path(), folder.ranks(), jvm))))
                .toList();
        jvms.forEach(jvm -> jvm.environment().putAll(environment));
        return jvms;
    }
}
