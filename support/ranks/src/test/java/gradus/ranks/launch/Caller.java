package gradus.ranks.launch;

import gradus.core.GradusException;
import gradus.ranks.comm.Comm;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/** A program with the hooks of the command line. Arguments: transport, ranks, then a status or a mishap and its rank. */
final class Caller {
    private Caller() {}

    public static void main(String[] args) {
        UserLaunch.enter();
        int status;
        try {
            status = run(
                    Transport.named(args[0]),
                    Integer.parseInt(args[1]),
                    List.of(args).subList(2, args.length));
        } catch (GradusException e) {
            System.err.println(e.getMessage());
            status = 1;
        }
        UserLaunch.exit(status);
    }

    private static int run(Transport transport, int ranks, List<String> plan) {
        if (plan.size() == 2) {
            Mishap mishap = Mishap.valueOf(plan.getFirst());
            Duration timeout = mishap == Mishap.SLEEP ? Rig.PATIENT : Duration.ofSeconds(1);
            try (RankGroup<Comm> group = RankGroup.open(transport, ranks, timeout)) {
                System.out.println("started");
                mishap.strike(group, Integer.parseInt(plan.getLast()));
            }
            return 0;
        }
        try (RankGroup<Comm> group = RankGroup.open(transport, ranks, Rig.PATIENT)) {
            System.out.println(Stream.of(Check.values())
                    .map(check -> check.runOn(group))
                    .distinct()
                    .toList());
        }
        try (RankGroup<Comm> group = RankGroup.open(transport, ranks, Rig.PATIENT)) {
            Echo.verify(group);
        }
        return Integer.parseInt(plan.getFirst());
    }
}
