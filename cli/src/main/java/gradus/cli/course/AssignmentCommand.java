package gradus.cli.course;

import picocli.CommandLine.Command;

@Command(
        name = "assignment",
        description = "Write, check and package an assignment for a class.",
        synopsisSubcommandLabel = "COMMAND",
        subcommands = {
            AssignmentListCommand.class,
            AssignmentNewCommand.class,
            AssignmentCheckCommand.class,
            AssignmentPackageCommand.class
        })
public final class AssignmentCommand {}
