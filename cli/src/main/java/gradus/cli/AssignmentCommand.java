package gradus.cli;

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
final class AssignmentCommand {}
