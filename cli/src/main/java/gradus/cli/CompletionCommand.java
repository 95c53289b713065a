package gradus.cli;

import gradus.cli.course.AssignmentNewCommand;
import gradus.cli.terminal.ExitStatus;
import gradus.cli.terminal.Subcommand;
import gradus.core.Variant;
import gradus.core.Variants;
import gradus.core.Words;
import gradus.grading.course.ShippedAssignment;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import picocli.AutoComplete;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Model.PositionalParamSpec;
import picocli.CommandLine.Parameters;

/** picocli writes the script from the commands themselves, so a new command or option needs no word here. */
@Command(
        name = "completion",
        description = "Print a completion script for bash and zsh.",
        footer =
                "%nTo try it: source <(gradus completion)%nTo keep it, save it in a file and source that from ~/.bashrc"
                        + " or ~/.zshrc.")
final class CompletionCommand extends Subcommand {

    /** picocli completes whole words. This shows it only the last part of --variant=re, or of a list like naive,re. */
    private static final String PARTS_OF_WORDS = """

            function _complete_gradus_part() {
              local word=${COMP_WORDS[COMP_CWORD]} head=
              # bash splits a word at '=', and zsh does not.
              if [[ $word == '=' ]]; then
                word=
              elif [[ ${COMP_WORDS[COMP_CWORD-1]} == '=' ]]; then
                COMP_WORDS[COMP_CWORD-1]=${COMP_WORDS[COMP_CWORD-2]}
              elif [[ $word == --*=* ]]; then
                COMP_WORDS[COMP_CWORD]=${word%%=*}
                COMP_CWORD=$((COMP_CWORD + 1)) head=${word%%=*}= word=${word#*=}
              fi
              if [[ $word == *,* && " LIST_OPTIONS " == *" ${COMP_WORDS[COMP_CWORD-1]} "* ]]; then
                head=$head${word%,*}, word=${word##*,}
              fi
              COMP_WORDS[COMP_CWORD]=$word
              _complete_gradus
              if [[ -n $head && -n ${COMPREPLY[*]} ]]; then COMPREPLY=("${COMPREPLY[@]/#/$head}"); fi
            }
            complete -F _complete_gradus_part -o default gradus
            """;

    enum Shell {
        BASH,
        ZSH
    }

    @Parameters(arity = "0..1", paramLabel = "SHELL", description = "bash or zsh. One script serves both.")
    Shell shell = Shell.BASH;

    @Override
    protected int run() {
        CommandLine gradus = Gradus.parser(new Gradus());
        addChoices(gradus.getCommandSpec());
        String lists = listOptions(gradus).distinct().collect(Collectors.joining(" "));
        String script = AutoComplete.bash("gradus", gradus) + PARTS_OF_WORDS.replace("LIST_OPTIONS", lists);
        terminal.line(script);
        terminal.result(Map.of("shell", Words.of(shell), "script", script));
        return ExitStatus.DONE;
    }

    private static Stream<String> listOptions(CommandLine command) {
        return Stream.concat(
                command.getCommandSpec().options().stream()
                        .filter(option -> option.splitRegex().equals(","))
                        .map(OptionSpec::longestName),
                command.getSubcommands().values().stream().flatMap(CompletionCommand::listOptions));
    }

    private static void addChoices(CommandSpec command) {
        for (ArgSpec argument : List.copyOf(command.args())) {
            List<String> words = choicesFor(argument, command);
            if (!words.isEmpty() && argument instanceof OptionSpec option) {
                command.remove(option)
                        .add(option.toBuilder().completionCandidates(words).build());
            } else if (!words.isEmpty() && argument instanceof PositionalParamSpec parameter) {
                command.remove(parameter)
                        .add(parameter.toBuilder().completionCandidates(words).build());
            }
        }
        command.subcommands().values().forEach(child -> addChoices(child.getCommandSpec()));
    }

    /** Empty if any value will do, or if picocli knows the choices. */
    private static List<String> choicesFor(ArgSpec argument, CommandSpec command) {
        if (argument.auxiliaryTypes()[0].getEnumConstants() instanceof Enum<?>[] constants) {
            return Stream.of(constants).map(Words::of).toList();
        }
        String label = argument.paramLabel();
        if (label.equals("V")) {
            return variantsFor(command);
        }
        if (label.equals("NAME") && command.userObject() instanceof AssignmentNewCommand) {
            return ShippedAssignment.all().stream().map(ShippedAssignment::id).toList();
        }
        return label.contains("|") ? List.of(label.split("\\|")) : List.of();
    }

    /** A command named after a workload takes only that workload's variants. */
    private static List<String> variantsFor(CommandSpec command) {
        List<Variant> own = Variants.all().stream()
                .filter(variant -> variant.workload().equals(command.name()))
                .toList();
        return (own.isEmpty() ? Variants.all() : own)
                .stream().map(Variant::name).distinct().toList();
    }
}
