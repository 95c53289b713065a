package gradus.cli.terminal;

import static java.util.Objects.requireNonNullElse;

import picocli.CommandLine;

/** The jar's version. */
public final class Release implements CommandLine.IVersionProvider {
    public static String version() {
        return requireNonNullElse(Release.class.getPackage().getImplementationVersion(), "unpackaged");
    }

    @Override
    public String[] getVersion() {
        return new String[] {"gradus " + version()};
    }
}
